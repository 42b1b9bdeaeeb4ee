#include "broker/log/compaction.h"

#include <span>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "protocol/batch_contents.h"
#include "storage/batch_reader.h"

namespace keelson::broker {
namespace {

using Source = CompactionPlan::Source;

// Only a Kafka leader can have written these, and only it knows which were aborted.
bool is_transactional(const BatchHeader& header) {
  return header.is_control() || header.has(BatchHeader::transactional_flag);
}

absl::string_view key_of(const DataRecord& record) {
  return {text_of(*record.key).data(), record.key->size()};
}

Result<> visit_records(const RecordBatch& batch, auto visit) {
  const ApiResult<> whole = for_each_record(batch.header(), batch.bytes().view(), visit);
  if (whole) return {};
  return fail("the batch at offset {} is unreadable: {}", batch.base_offset(),
              whole.error().message);
}

class Compaction {
 public:
  Compaction(storage::Disk& disk, const CompactionPlan& plan, const std::atomic<bool>& cancelled)
      : disk_(disk), plan_(plan), cancelled_(cancelled), result_{.cleaned_to = plan.dirty_from} {}

  Result<Compacted> run(std::size_t memory_bytes_max) && {
    const Result<> done = find_latest(memory_bytes_max).and_then([&] { return rewrite_all(); });
    if (done) return std::move(result_);
    for (const Compacted::Draft& draft : result_.drafts) std::ignore = draft.segment.remove();
    return tl::unexpected(done.error());
  }

 private:
  Result<std::optional<RecordBatch>> next(storage::BatchReader& reader) const {
    if (cancelled_) return fail("the broker is stopping");
    return reader.next();
  }

  Result<> find_latest(std::size_t memory_bytes_max) {
    constexpr std::size_t bytes_per_entry = 2 * sizeof(decltype(latest_)::value_type);
    std::size_t bytes = 0;
    for (const Source& source : plan_.sources) {
      if (source.end <= plan_.dirty_from) continue;
      for (storage::BatchReader reader(*source.file); const auto batch = TRY(next(reader));) {
        if (batch->end_offset() <= plan_.dirty_from || is_transactional(batch->header())) continue;
        TRY(visit_records(*batch, [&](const DataRecord& record) {
          if (record.key && latest_.insert_or_assign(key_of(record), record.offset).second) {
            bytes += bytes_per_entry + record.key->size();
          }
        }));
        result_.cleaned_to = batch->end_offset();
        if (bytes > memory_bytes_max) return {};
      }
      result_.cleaned_to = source.end;
    }
    return {};
  }

  // Neighbours that fit in one segment become one.
  Result<> rewrite_all() {
    for (std::span rest(plan_.sources); !rest.empty() && rest[0].base < result_.cleaned_to;) {
      std::size_t count = 1;
      for (std::uint64_t bytes = rest[0].file->size(); count < rest.size(); ++count) {
        bytes += rest[count].file->size();
        if (bytes > plan_.config.segment_bytes || rest[count].end - rest[0].base > INT32_MAX) break;
      }
      TRY(rewrite(rest.first(count)));
      rest = rest.subspan(count);
    }
    return {};
  }

  Result<> rewrite(std::span<const Source> group) {
    const Offset end = group.back().end;
    result_.drafts.push_back(
        {TRY(Segment::create(disk_, plan_.directory, group[0].base, Segment::draft_suffix)), end});
    Segment& draft = result_.drafts.back().segment;
    Bytes waiting;
    for (const Source& source : group) {
      for (storage::BatchReader reader(*source.file); const auto batch = TRY(next(reader));) {
        const Bytes kept = TRY(filter(*batch, batch->end_offset() == end));
        waiting.insert(waiting.end(), kept.begin(), kept.end());
        if (waiting.size() >= mebibyte) TRY(draft.append(std::exchange(waiting, {})));
      }
    }
    TRY(draft.append(waiting));
    for (const SharedFile& index : TRY(draft.save_indexes())) TRY(index->sync());
    return draft.file()->sync();
  }

  // The last batch of a segment stays even if it is empty, so that the segment ends where it did.
  Result<Bytes> filter(const RecordBatch& batch, bool is_last) const {
    const BatchHeader& header = batch.header();
    const auto unchanged = [&] {
      return Bytes(batch.bytes().view().begin(), batch.bytes().view().end());
    };
    if (header.end_offset() > result_.cleaned_to || is_transactional(header)) return unchanged();

    const bool has_horizon = header.has(BatchHeader::delete_horizon_flag);
    const bool drops_tombstones = has_horizon && header.base_timestamp <= plan_.now;
    const auto is_wanted = [&](const DataRecord& record) {
      if (!record.key || (!record.value && drops_tombstones)) return false;
      const auto found = latest_.find(key_of(record));
      return found == latest_.end() || found->second <= record.offset;
    };
    std::int32_t wanted = 0;
    bool needs_horizon = false;
    TRY(visit_records(batch, [&](const DataRecord& record) {
      if (!is_wanted(record)) return;
      ++wanted;
      needs_horizon |= !record.value && !has_horizon;
    }));
    if (wanted == 0 && !is_last && !plan_.remembered.contains(header.end_offset() - 1))
      return Bytes();
    if (wanted == header.record_count && !needs_horizon) return unchanged();

    BatchHeader kept = header;
    if (needs_horizon) {
      kept.attributes |= BatchHeader::delete_horizon_flag;
      kept.base_timestamp =
          plan_.now + std::min(plan_.config.tombstone_retention, Timestamp::max() - plan_.now);
    }
    BatchRewriter rewriter(kept);
    TRY(visit_records(batch, [&](const DataRecord& record) {
      if (is_wanted(record)) rewriter.add(record);
    }));
    return std::move(rewriter).finish(static_cast<Compression>(header.compression()));
  }

  storage::Disk& disk_;
  const CompactionPlan& plan_;
  const std::atomic<bool>& cancelled_;
  absl::flat_hash_map<std::string, Offset> latest_;
  Compacted result_;
};

}  // namespace

Result<Compacted> compact(storage::Disk& disk, const CompactionPlan& plan,
                          std::size_t memory_bytes_max, const std::atomic<bool>& cancelled) {
  return Compaction(disk, plan, cancelled).run(memory_bytes_max);
}

}  // namespace keelson::broker
