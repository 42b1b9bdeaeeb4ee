#include "storage/snapshot_file.h"

#include <array>

#include "storage/file_names.h"

namespace keelson::storage {

Result<SnapshotDraft> SnapshotDraft::create(Disk& disk, const Path& directory, LogEnd id, int tag) {
  const Path final = directory / snapshot_name(id);
  return create(disk, directory / fmt::format("{}-{}.checkpoint.part", final.stem().string(), tag),
                final);
}

Result<SnapshotDraft> SnapshotDraft::create(Disk& disk, const Path& draft, const Path& final) {
  return SnapshotDraft(disk, draft, final, TRY(disk.open(draft, Disk::Mode::create)));
}

Result<> SnapshotDraft::publish() {
  TRY(file_->sync());
  TRY(disk_->rename(draft_, final_));
  return disk_->sync_directory(final_.parent_path());
}

Result<SnapshotWriter> SnapshotWriter::create(Disk& disk, const Path& directory, LogEnd id,
                                              const SnapshotHeader& header, Timestamp now) {
  return SnapshotWriter(TRY(SnapshotDraft::create(disk, directory, id, 0)), id.epoch, header, now);
}

SnapshotWriter::SnapshotWriter(SnapshotDraft draft, Epoch epoch, const SnapshotHeader& header,
                               Timestamp now)
    : draft_(std::move(draft)), epoch_(epoch), now_(now) {
  std::vector<ControlRecord> first{
      SnapshotHeaderRecord{.last_contained_log_timestamp = to_millis(header.last_timestamp)}};
  first.insert(first.end(), header.quorum.begin(), header.quorum.end());
  append(make_control_batch(first, Offset(0), epoch, now));
}

void SnapshotWriter::add(const MetadataRecord& record, MetadataVersion in_force) {
  if (!batch_) batch_.emplace(BatchBuilder::Kind::data, next_offset_, epoch_, now_);
  value_.clear();
  write_metadata_record(value_, record, in_force);
  batch_->add(std::nullopt, value_.view());
  if (batch_->size() >= 128 * kibibyte) flush();
}

Result<std::uint64_t> SnapshotWriter::finish() {
  flush();
  append(make_control_batch(std::array<ControlRecord, 1>{SnapshotFooterRecord{}}, next_offset_,
                            epoch_, now_));
  TRY(status_);
  TRY(draft_.publish());
  return draft_.file().size();
}

void SnapshotWriter::flush() {
  if (batch_) append(std::move(*batch_).finish());
  batch_.reset();
}

void SnapshotWriter::append(const RecordBatch& batch) {
  next_offset_ = batch.end_offset();
  if (status_) status_ = draft_.file().append(batch.bytes().view());
}

Result<SnapshotReader> SnapshotReader::open(Disk& disk, const Path& path, std::uint64_t from_byte) {
  SnapshotReader reader(path, TRY(disk.open(path, Disk::Mode::read)), from_byte);
  TRY(reader.read_header());
  return reader;
}

Result<SnapshotHeader> read_snapshot_header(const RecordBatch& first) {
  const auto records =
      first.is_control() ? TRY(decode_control_batch(first)) : std::vector<ControlRecord>();
  const auto* record =
      records.empty() ? nullptr : std::get_if<SnapshotHeaderRecord>(records.data());
  if (record == nullptr) return damage("it does not start with a snapshot header");
  return SnapshotHeader{Timestamp(Milliseconds(record->last_contained_log_timestamp)),
                        {records.begin() + 1, records.end()}};
}

Result<> SnapshotReader::read_header() {
  const Result<SnapshotHeader> header = read_snapshot_header(TRY(next_of_any_kind()));
  if (!header && header.error().is_damage) return damaged(header.error().message);
  if (!header) return fail("cannot use {}: {}", path_.string(), header.error().message);
  header_ = *header;
  return {};
}

Result<std::optional<RecordBatch>> SnapshotReader::next() {
  RecordBatch batch = TRY(next_of_any_kind());
  if (!batch.is_control()) return batch;
  const auto records = decode_control_batch(batch);
  if (!records || records->size() != 1 ||
      !std::holds_alternative<SnapshotFooterRecord>(records->front())) {
    return damaged("it has a control batch that is neither header nor footer");
  }
  if (batches_.position() != size()) return damaged("it goes on after its footer");
  return std::nullopt;
}

Result<> SnapshotReader::check_rest() {
  while (TRY(next())) continue;
  return {};
}

Result<RecordBatch> SnapshotReader::next_of_any_kind() {
  auto batch = batches_.next();
  if (!batch && !batch.error().is_damage) return tl::unexpected(batch.error());
  if (!batch) return damaged(batch.error().message);
  if (!*batch) return damaged("it ends before its footer");
  if ((*batch)->base_offset() != next_offset_) return damaged("a batch is out of order");
  if (!epoch_) epoch_ = (*batch)->epoch();
  if ((*batch)->epoch() != *epoch_) return damaged("its batches are of different epochs");
  next_offset_ = (*batch)->end_offset();
  return **std::move(batch);
}

tl::unexpected<Error> SnapshotReader::damaged(std::string_view fault) const {
  return damage("{} is damaged at offset {} (byte {}): {}", path_.string(), next_offset_,
                batches_.position(), fault);
}

}  // namespace keelson::storage
