#include "config/peers.h"

#include "base/text.h"
#include "config/listeners.h"
#include "config/values.h"

namespace keelson::config {

Result<Address> parse_peer(std::string_view text) {
  if (const std::size_t mark = text.find("://"); mark != std::string_view::npos) {
    text.remove_prefix(mark + 3);  // Kafka allows a listener's name here, and ignores it.
  }
  Address address = TRY(Address::parse(text));
  if (address.host.empty() || is_wildcard_host(address.host)) {
    return fail("nobody can connect to {}; give that controller's host name", quote(text));
  }
  return address;
}

Result<> add_voter(std::map<NodeId, Address>& voters, std::string_view text) {
  const std::size_t at = text.find('@');
  const auto id = parse_integer<std::int32_t>(trim(text.substr(0, at)));
  if (at == std::string_view::npos || !id || *id < 0) {
    return fail("{} is not a voter; write it as id@host:port", quote(text));
  }
  const Address address = TRY(parse_peer(trim(text.substr(at + 1))));
  const auto [entry, is_new] = voters.emplace(NodeId(*id), address);
  if (!is_new) return fail("voter {} appears twice; give each voter its own id", entry->first);
  return {};
}

}  // namespace keelson::config
