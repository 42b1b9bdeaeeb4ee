#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <utility>

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

namespace keelson {

// A number that converts to no other kind of number by itself.
template <class Tag, class Rep>
struct Strong {
  constexpr Strong() = default;
  constexpr explicit Strong(Rep number) : value(number) {}

  auto operator<=>(const Strong&) const = default;
  friend constexpr Strong operator+(Strong base, Rep step) { return Strong(base.value + step); }
  friend constexpr Strong operator-(Strong base, Rep step) { return Strong(base.value - step); }
  friend constexpr Rep operator-(Strong high, Strong low) { return high.value - low.value; }

  template <class Hasher>
  friend Hasher AbslHashValue(Hasher hasher, Strong number) {
    return Hasher::combine(std::move(hasher), number.value);
  }

  Rep value = 0;
};

using NodeId = Strong<struct NodeIdTag, std::int32_t>;
using Epoch =
    Strong<struct EpochTag, std::int32_t>;  // A leader epoch, the quorum's or a partition's.
using Offset = Strong<struct OffsetTag, std::int64_t>;
using BrokerEpoch = Strong<struct BrokerEpochTag, std::int64_t>;

// Replica lists are short and there are millions of them, so they stay off the heap.
using NodeIds = absl::InlinedVector<NodeId, 4>;

// The wire says "none" with a negative number. These two convert at the edge.
template <class Tag, class Rep>
constexpr std::optional<Strong<Tag, Rep>> unless_negative(Strong<Tag, Rep> number) {
  return number.value < 0 ? std::nullopt : std::optional(number);
}

template <class Tag, class Rep>
constexpr Strong<Tag, Rep> or_minus_one(std::optional<Strong<Tag, Rep>> number) {
  return number.value_or(Strong<Tag, Rep>(-1));
}

// Where a log or a snapshot ends. The later end, by this order, is the more up-to-date log.
struct LogEnd {
  Epoch epoch;    // Of the last record.
  Offset offset;  // One past the last record.

  auto operator<=>(const LogEnd&) const = default;
};

}  // namespace keelson

template <class Tag, class Rep>
struct fmt::formatter<keelson::Strong<Tag, Rep>> : fmt::formatter<Rep> {
  auto format(keelson::Strong<Tag, Rep> number, fmt::format_context& context) const {
    return fmt::formatter<Rep>::format(number.value, context);
  }
};
