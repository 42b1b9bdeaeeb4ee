#include "net/frame_buffer.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/big_endian.h"
#include "security/tls_outcome.h"

namespace keelson::net {
namespace {

constexpr std::size_t first_size = 8 * kibibyte;
// A connection keeps a buffer up to this size. A larger one leaves with its frame.
constexpr std::size_t kept_size_max = 64 * kibibyte;

// Another protocol's first bytes read as an absurd length, which is a confusing thing to report.
Error explain_length(ByteView prefix, std::size_t frame_bytes_max) {
  constexpr std::uint8_t tls_alert = 21;
  constexpr std::uint8_t tls_handshake = 22;
  if ((prefix[0] == tls_alert || prefix[0] == tls_handshake) && prefix[1] == 3) {
    return {fmt::format("the peer seems to speak TLS, but this end does not; {}",
                        security::protocol_remedy)};
  }
  constexpr std::array<std::string_view, 10> http{"GET ", "HEAD", "POST", "PUT ", "DELE",
                                                  "OPTI", "PATC", "CONN", "PRI ", "HTTP"};
  if (std::ranges::find(http, text_of(prefix)) != http.end()) {
    return {"the peer seems to speak HTTP, not Kafka's protocol"};
  }
  return {fmt::format("the peer announced a frame of {} bytes, outside the limit of 0 to {}",
                      load_big_endian<std::int32_t>(prefix.data()), frame_bytes_max)};
}

}  // namespace

Result<std::optional<Bytes>> FrameBuffer::take_frame() {
  const ByteView bytes = unread();
  if (bytes.size() < length_prefix_size) return std::nullopt;
  const auto length = load_big_endian<std::int32_t>(bytes.data());
  if (length < 0 || std::cmp_greater(length, frame_bytes_max_)) {
    return tl::unexpected(explain_length(bytes.first(length_prefix_size), frame_bytes_max_));
  }
  const std::size_t whole = length_prefix_size + length;
  if (bytes.size() < whole) return std::nullopt;

  if (whole > kept_size_max && whole == buffer_.size()) {
    Bytes frame = std::exchange(buffer_, {});
    frame.erase(frame.begin(), frame.begin() + length_prefix_size);
    end_ = 0;
    return frame;
  }
  begin_ += whole;
  const ByteView body = bytes.subspan(length_prefix_size, length);
  return Bytes(body.begin(), body.end());
}

std::span<std::uint8_t> FrameBuffer::space() {
  if (begin_ > 0) {
    std::ranges::copy(unread(), buffer_.begin());
    end_ -= std::exchange(begin_, 0);
  }
  if (buffer_.empty()) {
    buffer_.resize(first_size);
  } else if (end_ == buffer_.size()) {
    const std::size_t whole = length_prefix_size + load_big_endian<std::int32_t>(buffer_.data());
    const std::size_t size = std::min(whole, 4 * end_);
    buffer_.reserve(size);  // Exactly, where resize() alone might double.
    buffer_.resize(size);
  }
  return std::span(buffer_).subspan(end_);
}

}  // namespace keelson::net
