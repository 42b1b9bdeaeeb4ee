#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace keelson::security {

// As in Java, an IPv4 address that is mapped into IPv6 counts as IPv4.
class IpAddress {
 public:
  static std::optional<IpAddress> from_bytes(ByteView bytes);  // 4 or 16 of them.
  static std::optional<IpAddress> parse(std::string_view text);

  [[nodiscard]] ByteView bytes() const { return bytes_; }
  // Java's spelling, with which an ACL's host is compared: all eight groups of an IPv6 address.
  [[nodiscard]] std::string to_string() const;

 private:
  explicit IpAddress(ByteView bytes) : bytes_(bytes.begin(), bytes.end()) {}

  Bytes bytes_;
};

// A CIDR range, such as 10.0.0.0/8.
struct IpNetwork {
  IpAddress base;
  std::size_t prefix_bits = 0;

  static std::optional<IpNetwork> parse(std::string_view text);
  [[nodiscard]] bool contains(const IpAddress& address) const;
};

}  // namespace keelson::security
