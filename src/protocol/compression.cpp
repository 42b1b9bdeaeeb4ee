#include "protocol/compression.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/invariant.h"
#include "base/text.h"
#include "protocol/reader.h"
#include "protocol/writer.h"

namespace keelson {
namespace {

using Space = std::span<std::uint8_t>;

constexpr std::array<std::string_view, 5> names{"uncompressed", "gzip", "snappy", "lz4", "zstd"};
constexpr int gzip_window = MAX_WBITS + 16;
// Java's Snappy streams begin with this and two version numbers, and put a length before each
// block.
constexpr std::string_view xerial_magic{"\x82SNAPPY\0", 8};

tl::unexpected<ApiError> malformed() {
  return fail(ErrorCode::invalid_record, "The batch's records cannot be decompressed.");
}

tl::unexpected<ApiError> too_large(std::size_t bytes_max) {
  return fail(ErrorCode::message_too_large,
              "The batch holds more than {} bytes once decompressed; send smaller ones.",
              bytes_max);
}

// What one call of a streaming decoder did.
struct Step {
  std::size_t consumed;
  std::size_t produced;
  bool is_at_end;  // Of a frame. Another may follow.
};

// `decode(input, space)` gives a Step, or nothing on an error.
ApiResult<Bytes> inflate_all(ByteView packed, std::size_t bytes_max, auto decode) {
  Bytes plain(std::min(4 * packed.size(), bytes_max) + 1);
  for (std::size_t size = 0;;) {
    if (size == plain.size()) plain.resize(std::min(2 * size, bytes_max + 1));
    const std::optional<Step> step = decode(packed, Space(plain).subspan(size));
    if (!step || step->consumed + step->produced == 0) return malformed();
    packed = packed.subspan(step->consumed);
    size += step->produced;
    if (size > bytes_max) return too_large(bytes_max);
    if (step->is_at_end && packed.empty()) {
      plain.resize(size);
      return plain;
    }
  }
}

void aim(z_stream& stream, ByteView input, Space space) {
  stream.next_in = input.data();
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = space.data();
  stream.avail_out = static_cast<uInt>(space.size());
}

ApiResult<Bytes> from_gzip(ByteView packed, std::size_t bytes_max) {
  z_stream stream{};
  INVARIANT(inflateInit2(&stream, gzip_window) == Z_OK, "zlib does not start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  return inflate_all(packed, bytes_max, [&](ByteView input, Space space) -> std::optional<Step> {
    aim(stream, input, space);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return {};
    return Step{input.size() - stream.avail_in, space.size() - stream.avail_out,
                status == Z_STREAM_END};
  });
}

Bytes to_gzip(ByteView plain, int level) {
  constexpr int memory_level = 8;
  z_stream stream{};
  INVARIANT(deflateInit2(&stream, level, Z_DEFLATED, gzip_window, memory_level,
                         Z_DEFAULT_STRATEGY) == Z_OK,
            "gzip at level {}", level);
  Bytes packed(deflateBound(&stream, plain.size()));
  aim(stream, plain, packed);
  INVARIANT(deflate(&stream, Z_FINISH) == Z_STREAM_END, "gzip of {} bytes", plain.size());
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

ApiResult<> append_snappy_block(std::string_view block, std::size_t bytes_max, Bytes& plain) {
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size)) return malformed();
  if (size > bytes_max - plain.size()) return too_large(bytes_max);
  plain.resize(plain.size() + size);
  char* const into = reinterpret_cast<char*>(Space(plain).last(size).data());
  if (!snappy::RawUncompress(block.data(), block.size(), into)) return malformed();
  return {};
}

ApiResult<Bytes> from_snappy(ByteView packed, std::size_t bytes_max) {
  Bytes plain;
  std::string_view rest = text_of(packed);
  if (!skip(rest, xerial_magic)) {  // librdkafka sends one bare block.
    TRY(append_snappy_block(rest, bytes_max, plain));
    return plain;
  }
  Reader in(bytes_of(rest));
  in.bytes(2 * sizeof(std::int32_t));
  while (!in.rest().empty() && in.ok()) {
    TRY(append_snappy_block(text_of(in.bytes(in.integer<std::uint32_t>())), bytes_max, plain));
  }
  if (!in.ok()) return malformed();
  return plain;
}

Bytes to_snappy(ByteView plain) {
  constexpr std::size_t block_bytes = 32 * kibibyte;
  Writer out;
  out.bytes(bytes_of(xerial_magic));
  out.integer<std::int32_t>(1);
  out.integer<std::int32_t>(1);
  std::string block;
  for (std::size_t at = 0; at < plain.size(); at += block_bytes) {
    const std::string_view part = text_of(plain).substr(at, block_bytes);
    snappy::Compress(part.data(), part.size(), &block);
    out.integer(static_cast<std::int32_t>(block.size()));
    out.bytes(bytes_of(block));
  }
  return out.take();
}

ApiResult<Bytes> from_lz4(ByteView packed, std::size_t bytes_max) {
  // Java reads only one frame, and no block that refers to an earlier one.
  constexpr std::size_t flags_position = 4;
  constexpr std::uint8_t independent_blocks = 0x20;
  if (packed.size() <= flags_position || (packed[flags_position] & independent_blocks) == 0) {
    return malformed();
  }
  LZ4F_dctx* context = nullptr;
  INVARIANT(LZ4F_createDecompressionContext(&context, LZ4F_VERSION) == 0, "lz4 does not start");
  const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> end(
      context, LZ4F_freeDecompressionContext);
  return inflate_all(packed, bytes_max, [&](ByteView input, Space space) -> std::optional<Step> {
    std::size_t consumed = input.size();
    std::size_t produced = space.size();
    const std::size_t wanted =
        LZ4F_decompress(context, space.data(), &produced, input.data(), &consumed, nullptr);
    if (LZ4F_isError(wanted) != 0 || (wanted == 0 && consumed < input.size())) return {};
    return Step{consumed, produced, wanted == 0};
  });
}

Bytes to_lz4(ByteView plain, int level) {
  const LZ4F_preferences_t preferences{.frameInfo = {.blockMode = LZ4F_blockIndependent},
                                       .compressionLevel = level};
  Bytes packed(LZ4F_compressFrameBound(plain.size(), &preferences));
  const std::size_t size =
      LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), &preferences);
  INVARIANT(LZ4F_isError(size) == 0, "lz4: {}", LZ4F_getErrorName(size));
  packed.resize(size);
  return packed;
}

ApiResult<Bytes> from_zstd(ByteView packed, std::size_t bytes_max) {
  // Making a context costs more than a small batch does.
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  return inflate_all(packed, bytes_max, [&](ByteView input, Space space) -> std::optional<Step> {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{space.data(), space.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) return {};
    return Step{in.pos, out.pos, wanted == 0};
  });
}

Bytes to_zstd(ByteView plain, int level) {
  Bytes packed(ZSTD_compressBound(plain.size()));
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), level);
  INVARIANT(ZSTD_isError(size) == 0, "zstd: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

}  // namespace

std::optional<Compression> parse_compression(std::string_view name) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Compression>(found - names.begin());
}

Bytes compress(Compression codec, ByteView plain, std::optional<int> level) {
  switch (codec) {
    case Compression::gzip:
      return to_gzip(plain, level.value_or(Z_DEFAULT_COMPRESSION));
    case Compression::snappy:
      return to_snappy(plain);
    case Compression::lz4:
      return to_lz4(plain, level.value_or(0));
    case Compression::zstd:
      return to_zstd(plain, level.value_or(ZSTD_CLEVEL_DEFAULT));
    case Compression::none:
      break;
  }
  return {plain.begin(), plain.end()};
}

ApiResult<Bytes> decompress(Compression codec, ByteView packed, std::size_t bytes_max) {
  switch (codec) {
    case Compression::none:
      return Bytes(packed.begin(), packed.end());
    case Compression::gzip:
      return from_gzip(packed, bytes_max);
    case Compression::snappy:
      return from_snappy(packed, bytes_max);
    case Compression::lz4:
      return from_lz4(packed, bytes_max);
    case Compression::zstd:
      return from_zstd(packed, bytes_max);
  }
  return fail(ErrorCode::unsupported_compression_type, "No codec has the number {}.",
              static_cast<int>(codec));
}

}  // namespace keelson
