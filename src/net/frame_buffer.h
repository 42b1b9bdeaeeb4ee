#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/bytes.h"
#include "base/error.h"

namespace keelson::net {

// Every frame follows its length, a big-endian int32.
inline constexpr std::size_t length_prefix_size = 4;

// Cuts a stream into frames. It grows with the bytes that arrive, never with the length claimed.
class FrameBuffer {
 public:
  explicit FrameBuffer(std::size_t frame_bytes_max) : frame_bytes_max_(frame_bytes_max) {}

  void limit(std::size_t frame_bytes_max) { frame_bytes_max_ = frame_bytes_max; }

  // The next frame, or nothing if more bytes are needed. After an error the stream is useless.
  [[nodiscard]] Result<std::optional<Bytes>> take_frame();

  // Where to read to once take_frame() has asked for more. Never empty.
  [[nodiscard]] std::span<std::uint8_t> space();
  void add(std::size_t count) { end_ += count; }
  [[nodiscard]] std::size_t capacity() const { return buffer_.size(); }

 private:
  [[nodiscard]] ByteView unread() const { return ByteView(buffer_).subspan(begin_, end_ - begin_); }

  std::size_t frame_bytes_max_;
  Bytes buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace keelson::net
