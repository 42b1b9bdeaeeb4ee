#include "security/ip_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/text.h"

namespace keelson::security {
namespace {

constexpr std::size_t v4_bytes = 4;
constexpr std::size_t v6_bytes = 16;
constexpr std::array<std::uint8_t, 12> v4_mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

}  // namespace

std::optional<IpAddress> IpAddress::from_bytes(ByteView bytes) {
  if (bytes.size() != v4_bytes && bytes.size() != v6_bytes) return {};
  const bool is_mapped =
      bytes.size() == v6_bytes && std::ranges::equal(bytes.first(v4_mapped.size()), v4_mapped);
  return IpAddress(is_mapped ? bytes.last(v4_bytes) : bytes);
}

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return {};
  const bool is_v6 = text.find(':') != std::string_view::npos;
  Bytes bytes(is_v6 ? v6_bytes : v4_bytes);
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1)
    return {};
  return from_bytes(bytes);
}

std::string IpAddress::to_string() const {
  if (bytes_.size() == v4_bytes) return fmt::format("{}", fmt::join(bytes_, "."));
  std::array<int, v6_bytes / 2> groups{};
  for (std::size_t i = 0; i < groups.size(); ++i)
    groups[i] = bytes_[2 * i] << 8 | bytes_[2 * i + 1];
  return fmt::format("{:x}", fmt::join(groups, ":"));
}

std::optional<IpNetwork> IpNetwork::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return {};
  const std::optional<IpAddress> base = IpAddress::parse(text.substr(0, slash));
  const auto bits = parse_integer<std::size_t>(text.substr(slash + 1));
  if (!base || !bits || *bits > 8 * base->bytes().size()) return {};
  return IpNetwork{*base, *bits};
}

bool IpNetwork::contains(const IpAddress& address) const {
  const ByteView ours = base.bytes();
  const ByteView theirs = address.bytes();
  if (ours.size() != theirs.size()) return false;
  const std::size_t whole = prefix_bits / 8;
  const std::size_t rest = prefix_bits % 8;
  return std::ranges::equal(ours.first(whole), theirs.first(whole)) &&
         (rest == 0 || (ours[whole] ^ theirs[whole]) >> (8 - rest) == 0);
}

}  // namespace keelson::security
