#pragma once

// What the generated structs are made of.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/frame.h"
#include "base/ids.h"
#include "base/uuid.h"
#include "protocol/error_code.h"

namespace keelson {

class JsonPrinter;
class Reader;
class Writer;

// The version of a message or a record.
using Version = std::int16_t;

// Both ends are included.
struct VersionRange {
  Version min = 0;
  Version max = 0;

  [[nodiscard]] constexpr bool contains(int version) const {
    return min <= version && version <= max;
  }
  bool operator==(const VersionRange&) const = default;
};

struct Schema {
  std::string_view name;
  std::int16_t id;  // The API key or the record type.
  VersionRange versions;
  Version first_flexible;  // From here on, lengths are compact and fields may be tagged (KIP-482).

  [[nodiscard]] constexpr bool flexible(Version version) const { return version >= first_flexible; }
};

template <class... Types>
struct TypeList {
  template <template <class...> class Container>
  using As = Container<Types...>;

  // Calls `visit.template operator()<T>()` on each type until one returns true.
  template <class Visitor>
  static bool any_of(Visitor&& visit) {
    return (visit.template operator()<Types>() || ...);
  }
};

// Record batches in a Fetch response: bytes in memory, and then any that are sent from their file.
struct LogSlice {
  SharedBytes bytes;
  FileRange in_file;

  [[nodiscard]] std::size_t size() const { return bytes.size() + in_file.size; }
  bool operator==(const LogSlice&) const = default;
};

// Java refuses a longer string even where the encoding has room for it.
inline constexpr std::size_t string_bytes_max = 32767;

}  // namespace keelson
