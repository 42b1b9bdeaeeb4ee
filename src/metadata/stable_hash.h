#pragma once

// Hashes that are the same in every run, because they set the order of records. Abseil's are not.

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "base/random.h"
#include "base/uuid.h"

namespace keelson::metadata {

inline std::uint64_t combine_hashes(std::uint64_t first, std::uint64_t second) {
  return Random(Random(first)() ^ second)();
}

// Keeps the order of numbers, so that a map keyed by them is a sorted one.
inline std::uint64_t stable_hash(std::int32_t number) {
  return (static_cast<std::uint64_t>(number) << 32) ^ (std::uint64_t{1} << 63);
}

inline std::uint64_t stable_hash(NodeId id) { return stable_hash(id.value); }

inline std::uint64_t stable_hash(const Uuid& id) { return combine_hashes(id.high, id.low); }

// FNV-1a, mixed once more since the trie branches on the high bits.
inline std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3;
  return combine_hashes(hash, text.size());
}

}  // namespace keelson::metadata
