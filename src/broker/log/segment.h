#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "broker/log/segment_indexes.h"
#include "storage/disk.h"

namespace keelson::broker {

using SharedFile = std::shared_ptr<storage::File>;

// One file of a partition's log, and its indexes. Those are read when first needed, and are made
// again if they are missing. Nothing here syncs.
class Segment {
 public:
  struct Place {
    BatchHeader header;
    std::uint64_t position;

    [[nodiscard]] std::size_t size() const { return header.batch_size().value(); }
  };
  // Returns whether it wants no more.
  using Visitor = absl::FunctionRef<bool(const Place&)>;

  // A segment that compaction is writing has this after the name of each file.
  static constexpr std::string_view draft_suffix = ".cleaned";

  static Result<Segment> create(storage::Disk& disk, storage::Path directory, Offset base,
                                std::string_view suffix = "");
  static Result<Segment> open(storage::Disk& disk, storage::Path directory, Offset base);

  [[nodiscard]] Offset base() const { return base_; }
  [[nodiscard]] std::uint64_t size() const { return file_->size(); }
  [[nodiscard]] const SharedFile& file() const { return file_; }
  [[nodiscard]] storage::Path path(std::string_view extension = ".log") const;
  // Both are those of batches' latest records.
  [[nodiscard]] Result<Timestamp> first_timestamp();
  [[nodiscard]] Result<Timestamp> max_timestamp();

  // For one without timestamps: it is no younger than the first `now` that this was given.
  Timestamp full_since(Timestamp now) { return *(full_since_ = full_since_.value_or(now)); }

  [[nodiscard]] Result<> append(ByteView batches);
  // Gives the offset at which it then ends.
  [[nodiscard]] Result<Offset> truncate(std::uint64_t size);

  // The first batch from `position` on for which `visit` returns true. No checksum is looked at.
  [[nodiscard]] Result<std::optional<Place>> scan(std::uint64_t position, Visitor visit) const;
  // The same, from where the index says to look for `offset`.
  [[nodiscard]] Result<std::optional<Place>> scan_near(Offset offset, Visitor visit);
  // The first batch that ends after `offset`.
  [[nodiscard]] Result<std::optional<Place>> find(Offset offset);

  [[nodiscard]] Result<SegmentIndexes*> indexes();
  // Empty ones, for the caller to fill.
  SegmentIndexes& reset_indexes() { return indexes_.emplace(base_); }
  [[nodiscard]] Result<std::vector<SharedFile>> save_indexes();
  // They must have been saved since they last changed.
  void unload_indexes() { indexes_.reset(); }

  [[nodiscard]] Result<> remove_indexes() const;
  [[nodiscard]] Result<> remove() const;

 private:
  Segment(storage::Disk& disk, storage::Path directory, Offset base, std::string_view suffix)
      : disk_(&disk), directory_(std::move(directory)), base_(base), suffix_(suffix) {}

  [[nodiscard]] Result<> rebuild_indexes();
  [[nodiscard]] Result<Offset> index_from(std::uint64_t position);

  storage::Disk* disk_;
  storage::Path directory_;
  Offset base_;
  std::string_view suffix_;
  SharedFile file_;
  std::optional<SegmentIndexes> indexes_;
  std::optional<Timestamp> first_timestamp_;
  std::optional<Timestamp> saved_max_timestamp_;
  std::optional<Timestamp> full_since_;
};

// Writes a whole file, and leaves it to the caller to sync.
Result<SharedFile> write_unsynced(storage::Disk& disk, const storage::Path& path,
                                  ByteView contents);

}  // namespace keelson::broker
