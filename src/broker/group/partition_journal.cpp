#include "broker/group/partition_journal.h"

#include <algorithm>

#include "protocol/batch_contents.h"

namespace keelson::broker {
namespace {

// Clients know what to do about these two.
ErrorCode for_client(ErrorCode error) {
  if (error == ErrorCode::none) return error;
  return error == ErrorCode::not_leader_or_follower ? ErrorCode::not_coordinator
                                                    : ErrorCode::coordinator_not_available;
}

}  // namespace

PartitionJournal::PartitionJournal(Context& context, PartitionPtr partition)
    : context_(context), partition_(std::move(partition)), reign_(partition_->reign()) {}

// To the end and not to the high watermark, since a leader's whole log will be committed.
Result<bool> PartitionJournal::replay_some(Visitor visit) {
  PartitionLog& log = partition_->log();
  replayed_ = std::max(replayed_, log.start());
  const PartitionLog::Slice slice = TRY(log.read(replayed_, log.end(), mebibyte, true));
  for (const RecordBatch& batch :
       TRY(RecordBatch::parse_all(SharedBytes(TRY(slice.range.read()))))) {
    replayed_ = batch.end_offset();
    if (batch.is_control()) continue;
    const ApiResult<> whole =
        for_each_record(batch.header(), batch.bytes().view(), [&](const DataRecord& record) {
          if (record.key) visit(*record.key, record.value);
        });
    if (!whole) return fail("offset {}: {}", batch.base_offset(), whole.error().message);
  }
  return slice.range.size == 0;
}

ErrorCode PartitionJournal::append(std::span<const Entry> entries) {
  if (!is_current()) return ErrorCode::not_coordinator;
  constexpr std::size_t framing_bytes = BatchHeader::size + 32;
  const auto size_of = [](const Entry& entry) {
    return framing_bytes + entry.key.size() + (entry.value ? entry.value->size() : 0);
  };
  const std::size_t bytes_max = partition_->log().config().batch_bytes_max;
  if (std::ranges::any_of(entries,
                          [&](const Entry& entry) { return size_of(entry) > bytes_max; })) {
    return ErrorCode::invalid_commit_offset_size;
  }
  while (!entries.empty()) {
    BatchBuilder builder(BatchBuilder::Kind::data, Offset(0), Epoch(0), context_.wall_time());
    do {
      builder.add(entries.front().key, entries.front().value);
      entries = entries.subspan(1);
    } while (!entries.empty() && builder.size() + size_of(entries.front()) <= bytes_max);
    const RecordBatch batch = std::move(builder).finish();
    Bytes bytes(batch.bytes().view().begin(), batch.bytes().view().end());
    // The ISR cannot change between two batches, so only the first is ever refused.
    const auto appended = partition_->append(batch.header(), bytes, /*needs_all=*/true);
    if (!appended) return for_client(appended.error().code);
  }
  return ErrorCode::none;
}

void PartitionJournal::when_committed(Callback<ErrorCode> done) {
  const Partition::Receipt receipt{reign_, partition_->log().end()};
  auto attempt = [&loop = context_.environment.loop, partition = partition_, receipt,
                  done = std::move(done)](bool is_last) mutable {
    const std::optional<ErrorCode> outcome = partition->outcome_of(receipt);
    if (!outcome && !is_last) return false;
    loop.post([done = std::move(done), outcome]() mutable {
      done(for_client(outcome.value_or(ErrorCode::request_timed_out)));
    });
    return true;
  };
  context_.waitlist.wait(partition_->on_committed,
                         context_.now() + context_.config.broker.groups.commit_timeout,
                         std::move(attempt));
}

}  // namespace keelson::broker
