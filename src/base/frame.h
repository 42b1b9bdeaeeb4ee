#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"

namespace keelson {

class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  // Exactly `count` bytes, or an error.
  [[nodiscard]] virtual Result<Bytes> read(std::uint64_t position, std::size_t count) const = 0;
  // The kernel's, if it is a real file.
  [[nodiscard]] virtual std::optional<int> descriptor() const { return std::nullopt; }
  [[nodiscard]] virtual std::uint64_t truncations() const { return 0; }
};

struct FileRange {
  std::shared_ptr<const ReadableFile> file;
  std::uint64_t position = 0;
  std::size_t size = 0;
  std::uint64_t truncations = file ? file->truncations() : 0;

  // The file may by now have other bytes there.
  [[nodiscard]] bool is_stale() const { return file->truncations() != truncations; }
  [[nodiscard]] Result<Bytes> read() const {
    return size == 0 ? Bytes() : file->read(position, size);
  }
  bool operator==(const FileRange&) const = default;
};

// A message to send: bytes, with ranges of files to go between them.
struct Frame {
  struct Splice {
    std::size_t at;  // In `bytes`.
    FileRange range;
  };

  Frame() = default;
  Frame(Bytes in_memory, std::vector<Splice> in_files = {})
      : bytes(std::move(in_memory)), splices(std::move(in_files)) {}

  [[nodiscard]] std::size_t size() const {
    std::size_t total = bytes.size();
    for (const Splice& splice : splices) total += splice.range.size;
    return total;
  }

  Bytes bytes;
  std::vector<Splice> splices;
};

}  // namespace keelson
