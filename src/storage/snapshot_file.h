#pragma once

// A snapshot (KIP-630): a control batch with the header, batches of metadata records, a footer.

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "protocol/control_record.h"
#include "protocol/metadata_record.h"
#include "storage/batch_reader.h"
#include "storage/disk.h"

namespace keelson::storage {

// The bytes of a snapshot, under a name that start-up deletes, until publish() makes them count.
class SnapshotDraft {
 public:
  // Drafts of one id that exist at the same time need different tags.
  static Result<SnapshotDraft> create(Disk& disk, const Path& directory, LogEnd id, int tag);
  // Under any other names.
  static Result<SnapshotDraft> create(Disk& disk, const Path& draft, const Path& final);

  [[nodiscard]] File& file() const { return *file_; }
  [[nodiscard]] const Path& path() const { return draft_; }
  [[nodiscard]] Result<> publish();

 private:
  SnapshotDraft(Disk& disk, Path draft, Path final, std::unique_ptr<File> file)
      : disk_(&disk), draft_(std::move(draft)), final_(std::move(final)), file_(std::move(file)) {}

  Disk* disk_;
  Path draft_;
  Path final_;
  std::unique_ptr<File> file_;
};

struct SnapshotHeader {
  Timestamp last_timestamp;           // Of the last batch that the snapshot covers.
  std::vector<ControlRecord> quorum;  // KRaftVersionRecord and VotersRecord, at kraft.version 1.
};

// From a snapshot's first batch.
Result<SnapshotHeader> read_snapshot_header(const RecordBatch& first);

class SnapshotWriter {
 public:
  // `directory` is the partition's. `now` stamps the batches.
  static Result<SnapshotWriter> create(Disk& disk, const Path& directory, LogEnd id,
                                       const SnapshotHeader& header, Timestamp now);
  // After whatever the draft holds already.
  SnapshotWriter(SnapshotDraft draft, Epoch epoch, const SnapshotHeader& header, Timestamp now);

  // A failure to write is reported by finish().
  void add(const MetadataRecord& record, MetadataVersion in_force);
  // Makes the snapshot durable under its name, and gives its size.
  [[nodiscard]] Result<std::uint64_t> finish();

 private:
  void flush();
  void append(const RecordBatch& batch);

  SnapshotDraft draft_;
  Epoch epoch_;
  Timestamp now_;
  Offset next_offset_;
  std::optional<BatchBuilder> batch_;
  Writer value_;
  Result<> status_;
};

// Every error names the file and the position in it.
class SnapshotReader {
 public:
  static Result<SnapshotReader> open(Disk& disk, const Path& path, std::uint64_t from_byte = 0);

  [[nodiscard]] const SnapshotHeader& header() const { return header_; }
  [[nodiscard]] std::uint64_t size() const { return file_->size(); }
  [[nodiscard]] std::uint64_t position() const { return batches_.position(); }

  // The next batch of metadata records. Empty at the footer; an error if there is none.
  [[nodiscard]] Result<std::optional<RecordBatch>> next();
  [[nodiscard]] Result<> check_rest();

 private:
  SnapshotReader(Path path, std::unique_ptr<File> file, std::uint64_t from_byte)
      : path_(std::move(path)), file_(std::move(file)), batches_(*file_, from_byte) {}

  [[nodiscard]] Result<RecordBatch> next_of_any_kind();
  [[nodiscard]] Result<> read_header();
  [[nodiscard]] tl::unexpected<Error> damaged(std::string_view fault) const;

  Path path_;
  std::unique_ptr<File> file_;
  BatchReader batches_;
  Offset next_offset_;
  std::optional<Epoch> epoch_;
  SnapshotHeader header_;
};

}  // namespace keelson::storage
