#include "security/ip_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace keelson::security {
namespace {

constexpr std::size_t v4_bytes = 4;
constexpr std::size_t v6_bytes = 16;
constexpr std::array<std::uint8_t, 12> v4_mapped{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

// Kafka accepts, and so a log may hold, ranges with brackets, a zone or leading zeros.
std::string plain_spelling(std::string_view address) {
  if (address.starts_with('[') && address.ends_with(']')) {
    address = address.substr(1, address.size() - 2);
  }
  if (address.find(':') != std::string_view::npos) address = address.substr(0, address.find('%'));
  std::string plain;
  for (const char letter : address) {
    const bool after_lone_zero = plain == "0" || plain.ends_with(".0") || plain.ends_with(":0");
    if (after_lone_zero && letter != '.' && letter != ':') plain.pop_back();
    plain += letter;
  }
  return plain;
}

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
  const std::optional<IpAddress> base = IpAddress::parse(plain_spelling(text.substr(0, slash)));
  const std::string_view length = text.substr(slash + 1);
  const std::optional<int> bits = parse_integer<int>(length);
  if (!base || !bits || *bits < 0 || std::cmp_greater(*bits, 8 * base->bytes().size())) return {};

  // Brokers would ignore these, so an ACL must not seem to take effect with them.
  const bool is_mapped = text.find(':') != std::string_view::npos;
  const bool is_plain = length.size() <= 2 && std::isdigit(length.front()) != 0 && text[0] != '[';
  if (base->bytes().size() == v4_bytes && (is_mapped || !is_plain)) return {};
  return IpNetwork{*base, static_cast<std::size_t>(*bits)};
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
