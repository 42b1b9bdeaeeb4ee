#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/record_batch.h"
#include "storage/disk.h"

namespace keelson::storage {

// Gives out a snapshot's bytes in pieces of any size, and checks every batch that a piece touches:
// a Java replica drops its log for a snapshot before it has read it.
class SnapshotSource {
 public:
  static Result<SnapshotSource> open(Disk& disk, const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return file_->size(); }
  // The range must lie within the file.
  [[nodiscard]] Result<SharedBytes> read(std::uint64_t position, std::size_t count) const;

 private:
  struct Start {
    std::uint64_t position;
    Offset offset;
  };

  SnapshotSource(Path path, std::unique_ptr<File> file)
      : path_(std::move(path)), file_(std::move(file)) {}

  [[nodiscard]] tl::unexpected<Error> damaged_at(std::uint64_t position) const;

  Path path_;
  std::unique_ptr<File> file_;
  Epoch epoch_;
  std::vector<Start> starts_;  // Of each batch, and of what would follow the last.
};

}  // namespace keelson::storage
