#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "base/time.h"
#include "protocol/record_batch.h"
#include "storage/disk.h"
#include "storage/segment_index.h"
#include "storage/survey.h"

namespace keelson::storage {

// The segments of a log, for one thread at a time.
//
// A crash at any point leaves a log without gaps. After an error nothing more may be asked of it:
// a sync that failed has lost data, and a second one would not say so.
class Log {
 public:
  struct Limits {
    std::uint64_t segment_bytes = 1024 * mebibyte;
    Duration segment_age = std::chrono::days(7);
  };
  struct SegmentSize {
    Offset base;
    std::uint64_t bytes;
  };

  // Trims a torn tail, and syncs what remains: after a kill, the page cache only looks durable.
  static Result<Log> open(Disk& disk, const Survey& found, Limits limits);

  [[nodiscard]] Offset start() const { return segments_.front().base; }
  [[nodiscard]] Offset end() const { return end_; }
  [[nodiscard]] std::vector<SegmentSize> segment_sizes() const;

  // Not durable, or even written, before sync().
  [[nodiscard]] Result<> append(const RecordBatch& batch);
  [[nodiscard]] Result<> sync();

  // These three are durable when they return. `end` must be the boundary of a batch.
  [[nodiscard]] Result<> truncate(Offset end);
  // Empties the log, which a snapshot that ends at `start` has replaced.
  [[nodiscard]] Result<> restart_at(Offset start);
  // Removes the segments that lie wholly below `offset`.
  [[nodiscard]] Result<> remove_before(Offset offset);

  // Whole batches from the one that holds `from`, out of one segment: at least one, and then as
  // many as fit in `bytes_max`. Empty if the log does not hold `from`.
  [[nodiscard]] Result<std::vector<RecordBatch>> read(Offset from, std::size_t bytes_max);

 private:
  struct Segment {
    Offset base;
    Timestamp first_timestamp;
    SegmentIndex index;
    std::unique_ptr<File> file;
  };
  struct Place {
    std::uint64_t position;
    BatchHeader header;
  };

  Log(Disk& disk, Path directory, Limits limits)
      : disk_(&disk), directory_(std::move(directory)), limits_(limits) {}

  [[nodiscard]] Result<> reopen(const Survey::Segment& found);
  [[nodiscard]] Result<> start_segment(Offset base);
  [[nodiscard]] Result<> remove_segment(Offset base);
  [[nodiscard]] Result<> flush();
  [[nodiscard]] Result<Place> find(const Segment& segment, Offset offset) const;
  [[nodiscard]] bool belongs_at(Offset offset, const BatchHeader& header) const;
  [[nodiscard]] tl::unexpected<Error> damaged(const Segment& segment, Offset offset,
                                              std::string_view fault) const;

  Disk* disk_;
  Path directory_;
  Limits limits_;
  std::deque<Segment> segments_;  // Never empty.
  Offset end_;
  std::vector<EpochStart> epochs_;
  Bytes unwritten_;  // Gathers small batches, so that a group commit is one write.
  bool unsynced_ = false;
};

}  // namespace keelson::storage
