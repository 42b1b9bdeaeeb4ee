#include "tools/metadata/replayed.h"

#include "metadata/write_image.h"
#include "tools/progress.h"

namespace keelson::tools {

Replayed Replayed::begin_snapshot(LogEnd id, const storage::SnapshotHeader& header) {
  Replayed state{id, header.last_timestamp};
  state.voters.restart_at(id.offset, header.quorum);
  return state;
}

Result<Replayed> Replayed::load(LogEnd id, storage::SnapshotReader& snapshot) {
  Replayed state = begin_snapshot(id, snapshot.header());
  Progress progress("Loading the snapshot");
  while (const auto batch = TRY(snapshot.next())) {
    TRY(state.add_from_snapshot(*batch));
    progress.show(snapshot.position(), snapshot.size());
  }
  return state;
}

Result<> Replayed::add_from_snapshot(const RecordBatch& batch) {
  return for_each_metadata_record(batch, [&](const MetadataRecord& record, Offset /*in_file*/) {
    return timeline.apply(record, end.offset - 1);
  });
}

Result<> Replayed::add(const RecordBatch& batch, std::optional<Offset> limit, Visitor visit) {
  TRY(check_follows(end, batch));
  const Offset until = std::min(batch.end_offset(), limit.value_or(batch.end_offset()));
  Offset next = batch.base_offset();
  const auto apply = [&](const MetadataRecord& record, Offset offset) -> Result<> {
    if (offset >= until) return {};
    visit(record, offset);
    TRY(timeline.apply(record, offset));
    next = offset + 1;
    return {};
  };
  if (batch.is_control()) {
    voters.append(batch);
  } else if (const Result<> applied = for_each_metadata_record(batch, apply); !applied) {
    return fail("cannot replay the record at offset {}: {}", next, applied.error().message);
  }
  end = {batch.epoch(), until};
  timestamp = batch.header().max_timestamp;
  return {};
}

Result<std::uint64_t> Replayed::save(storage::SnapshotDraft draft) const {
  const std::optional<MetadataVersion> version = image().metadata_version();
  if (!version) return fail("there is no metadata yet; try again once the cluster has started");
  storage::SnapshotWriter writer(std::move(draft), end.epoch,
                                 {timestamp, voters.records_at(end.offset)}, timestamp);
  metadata::write_image(image(),
                        [&](const MetadataRecord& record) { writer.add(record, *version); });
  return writer.finish();
}

}  // namespace keelson::tools
