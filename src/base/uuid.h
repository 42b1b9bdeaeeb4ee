#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include "base/random.h"

namespace keelson {

// Kafka's 128-bit id. The halves are signed because Kafka sorts them that way.
struct Uuid {
  std::int64_t high = 0;
  std::int64_t low = 0;

  // Never a reserved id, and never one with a dash, which a command line could take for a flag.
  static Uuid random(Random& random);
  // From 22 characters of URL-safe base64.
  static std::optional<Uuid> parse(std::string_view text);

  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] constexpr bool is_zero() const { return high == 0 && low == 0; }
  // Kafka gives the lowest hundred ids fixed meanings.
  [[nodiscard]] constexpr bool is_reserved() const { return high == 0 && low < 100; }

  auto operator<=>(const Uuid&) const = default;

  template <class Hasher>
  friend Hasher AbslHashValue(Hasher hasher, const Uuid& id) {
    return Hasher::combine(std::move(hasher), id.high, id.low);
  }
};

// The log directory of each replica of a partition. Like NodeIds, it stays off the heap.
using ReplicaDirectories = absl::InlinedVector<Uuid, 3>;

}  // namespace keelson

template <>
struct fmt::formatter<keelson::Uuid> : fmt::formatter<std::string> {
  auto format(const keelson::Uuid& id, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(id.to_string(), context);
  }
};
