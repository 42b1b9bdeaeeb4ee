#include "base/address.h"

#include "base/text.h"

namespace keelson {

Result<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']')) {
    return fail("{} has no port; write it as host:port", quote(text));
  }
  const auto port = parse_integer<std::uint16_t>(text.substr(colon + 1));
  if (!port) return fail("{} does not end in a port from 0 to 65535", quote(text));

  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.find_first_of(" \t\r\n/@,[]") != std::string_view::npos) {
    return fail("{} is not a host name or an IP address", quote(host));
  }
  return Address{std::string(host), *port};
}

std::string Address::to_string() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace keelson
