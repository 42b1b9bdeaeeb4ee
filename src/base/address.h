#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/error.h"

namespace keelson {

// A host and a port, as they are written: the host is not resolved, and may be empty.
struct Address {
  std::string host;
  std::uint16_t port = 0;

  // From `host:port` or `[ipv6]:port`.
  static Result<Address> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;

  auto operator<=>(const Address&) const = default;
};

}  // namespace keelson

template <>
struct fmt::formatter<keelson::Address> : fmt::formatter<std::string> {
  auto format(const keelson::Address& address, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(address.to_string(), context);
  }
};
