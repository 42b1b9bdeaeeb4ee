#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "base/unicode.h"

namespace keelson::tools {

// Kafka's tools print many lists in the order of a java.util.HashMap. Scripts that compare today's
// output with yesterday's depend on that, so we do the same.

// The buckets of a map that was made with room for `initial` and then given `count` entries.
constexpr std::size_t java_buckets(std::size_t count, std::size_t initial = 16) {
  std::size_t buckets = std::bit_ceil(initial);
  while (count * 4 > buckets * 3) buckets *= 2;
  return buckets;
}

// `items` are in the order in which they were put in, and `hash` gives the hashCode() of one.
template <class Item>
void order_as_java(std::vector<Item>& items, std::size_t buckets, auto hash) {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  for (const Item& item : items) {
    const auto code = static_cast<std::uint32_t>(hash(item));
    places.emplace_back((code ^ (code >> 16)) & (buckets - 1), places.size());
  }
  std::ranges::sort(places);
  std::vector<Item> ordered;
  for (const auto& [bucket, index] : places) ordered.push_back(std::move(items[index]));
  items = std::move(ordered);
}

inline void order_as_java(std::vector<std::string>& names) {
  order_as_java(names, java_buckets(names.size()), java_hash);
}

}  // namespace keelson::tools
