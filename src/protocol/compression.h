#pragma once

// The codecs of a batch's records, framed as Kafka's clients frame them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bytes.h"
#include "protocol/error_code.h"

namespace keelson {

// Numbered as in a batch's attributes.
enum class Compression : std::int8_t { none, gzip, snappy, lz4, zstd };

// From a value of compression.type. Nothing for `producer`.
std::optional<Compression> parse_compression(std::string_view name);

// Without a level, each codec has its usual one.
Bytes compress(Compression codec, ByteView plain, std::optional<int> level = std::nullopt);

// Fails with MESSAGE_TOO_LARGE as soon as the result would pass `bytes_max`.
ApiResult<Bytes> decompress(Compression codec, ByteView packed, std::size_t bytes_max);

}  // namespace keelson
