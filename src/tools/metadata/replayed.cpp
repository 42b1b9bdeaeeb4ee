#include "tools/metadata/replayed.h"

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

}  // namespace keelson::tools
