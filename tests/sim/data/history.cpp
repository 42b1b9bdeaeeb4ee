#include "sim/data/history.h"

#include <algorithm>

#include "protocol/batch_contents.h"

namespace keelson::sim {

void History::on_range(NodeId replica, Offset start, Offset high_watermark) {
  story_.require(is_void_ || start <= deletable_, "node {} has lost {} before offset {}", replica,
                 name_, start);
  deleted_ = std::max(deleted_, start);
  committed_ = std::max(committed_, high_watermark);
}

void History::allow_expiry_before(Timestamp time) {
  while (entries_.contains(deletable_) && entries_.at(deletable_).timestamp < time) {
    deletable_ = deletable_ + 1;
  }
}

Offset History::on_read(NodeId witness, Offset from, const SharedBytes& batches) {
  const auto parsed = RecordBatch::parse_all(batches);
  story_.require(parsed.has_value(), "node {} has a damaged batch in {}", witness, name_);
  for (const RecordBatch& batch : parsed.value_or(std::vector<RecordBatch>())) {
    const auto take = [&](const DataRecord& record) {
      on_gap(witness, from, record.offset);
      on_record(witness, record.offset, record);
      from = std::max(from, record.offset + 1);
    };
    story_.require(for_each_record(batch.header(), batch.bytes().view(), take).has_value(),
                   "node {} has a malformed batch in {}", witness, name_);
    on_gap(witness, from, batch.end_offset());
    from = batch.end_offset();
  }
  return from;
}

void History::on_acknowledged(NodeId leader, const RecordBatch& batch, Offset base) {
  const std::vector<RecordView> records = batch.records().value();
  for (const RecordView& record : records) on_record(leader, base + record.offset.value, record);
  if (!may_forget_producers()) check_order(batch.header(), base);
}

// Answers come in any order, so a batch is compared with its neighbours on both sides.
void History::check_order(const BatchHeader& header, Offset base) {
  std::map<std::int32_t, Offset>& bases = bases_by_producer_[header.producer_id];
  const auto place = bases.emplace(header.base_sequence, base).first;
  const bool follows = place == bases.begin() || std::prev(place)->second < base;
  const bool precedes = std::next(place) == bases.end() || base < std::next(place)->second;
  story_.require(follows && precedes, "offset {} of {} is out of its producer's order", base,
                 name_);
}

void History::on_record(NodeId witness, Offset offset, const RecordView& record) {
  if (is_void_) return;
  story_.require(offset < committed_, "node {} gave out offset {} of {}, which is not committed",
                 witness, offset, name_);
  const std::string_view value = text_of(record.value.value());
  if (const auto known = entries_.find(offset); known != entries_.end()) {
    return story_.require(known->second.value == value,
                          "node {} has another record at the committed offset {} of {}", witness,
                          offset, name_);
  }
  const Entry& entry =
      entries_[offset] = {std::string(text_of(*record.key)), std::string(value), record.timestamp};
  latest_by_key_[entry.key] = std::max(latest_by_key_[entry.key], offset);
  // As in Kafka, a replica that starts after the first copy cannot know a retry for one.
  const auto [first, is_new] = by_value_.emplace(entry.value, offset);
  story_.require(is_new || first->second < deleted_, "offsets {} and {} of {} hold the same write",
                 first->second, offset, name_);
  first->second = offset;
}

void History::on_gap(NodeId witness, Offset from, Offset until) {
  for (Offset offset = std::max(from, deleted_); offset < until && !is_void_; offset = offset + 1) {
    const auto known = entries_.find(offset);
    const bool is_superseded = cleanup_ == DataSetup::Cleanup::compaction &&
                               known != entries_.end() &&
                               latest_by_key_.at(known->second.key) > offset;
    story_.require(is_superseded, "node {} lacks the committed offset {} of {}", witness, offset,
                   name_);
  }
}

}  // namespace keelson::sim
