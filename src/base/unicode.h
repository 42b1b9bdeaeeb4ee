#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace keelson {

// Java's strings from ours. A byte that is not part of a UTF-8 sequence is read as Latin-1.
std::u16string to_utf16(std::string_view text);

// Java's String.hashCode().
std::uint32_t java_hash(std::string_view text);

// Half of a surrogate pair becomes U+FFFD.
std::string to_utf8(std::u16string_view text);

// The same text as valid UTF-8.
std::string well_formed(std::string_view text);

}  // namespace keelson
