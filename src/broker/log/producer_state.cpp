#include "broker/log/producer_state.h"

#include <algorithm>

#include "protocol/broker_data.h"
#include "protocol/reader.h"

namespace keelson::broker {
namespace {

// As many as a client may have in flight.
constexpr std::size_t batches_kept = 5;

constexpr Version snapshot_version = 1;
constexpr std::size_t crc_position = sizeof(Version);
constexpr std::size_t checksummed_from = crc_position + sizeof(std::uint32_t);

// Sequence numbers wrap to 0.
std::int32_t advance(std::int32_t sequence, std::int32_t step) {
  return static_cast<std::int32_t>((std::int64_t{sequence} + step) & INT32_MAX);
}

}  // namespace

std::optional<ProducerState> ProducerState::decode(ByteView bytes) {
  Reader in(bytes);
  if (in.integer<Version>() != snapshot_version) return {};
  const auto snapshot = in.message<ProducerSnapshot>(snapshot_version);
  if (!snapshot || snapshot->crc != crc32c(bytes.subspan(checksummed_from))) return {};
  ProducerState state;
  for (const ProducerSnapshot::Entry& entry : snapshot->producer_entries) {
    if (entry.last_offset < Offset(0)) continue;
    state.add(entry.producer_id, entry.epoch,
              {entry.last_sequence, entry.offset_delta, entry.last_offset,
               Timestamp(Milliseconds(entry.timestamp))});
  }
  return state;
}

// Kafka writes only each producer's last batch, so after a restart it may append a retry of an
// earlier one again. We write them all. Kafka reads that too, and keeps the last.
Bytes ProducerState::encode() const {
  ProducerSnapshot snapshot;
  for (const auto& [id, producer] : producers_) {
    for (const Batch& batch : producer.batches) {
      snapshot.producer_entries.push_back({id, producer.epoch, batch.last_sequence,
                                           batch.last_offset, batch.offset_delta,
                                           to_millis(batch.appended), -1, Offset(-1)});
    }
  }
  Writer out;
  out.integer(snapshot_version);
  out.message(snapshot, snapshot_version);
  out.patch(crc_position, crc32c(out.view().subspan(checksummed_from)));
  return out.take();
}

ApiResult<std::optional<ProducerState::Batch>> ProducerState::check(const BatchHeader& header,
                                                                    bool must_start_at_zero) const {
  if (header.producer_id < 0) return std::nullopt;
  const auto found = producers_.find(header.producer_id);
  if (found == producers_.end()) {
    // Its state may have expired.
    if (header.base_sequence == 0 || !must_start_at_zero) return std::nullopt;
    return fail(ErrorCode::unknown_producer_id,
                "Producer {} has written nothing before sequence {}.", header.producer_id,
                header.base_sequence);
  }

  const auto& [epoch, batches] = found->second;
  if (header.producer_epoch < epoch) {
    return fail(ErrorCode::invalid_producer_epoch, "Producer {} has gone on to epoch {}.",
                header.producer_id, epoch);
  }
  const bool continues = header.producer_epoch == epoch;
  const std::int32_t last_sequence = advance(header.base_sequence, header.last_offset_delta);
  for (const Batch& batch : batches) {
    if (continues && batch.last_sequence == last_sequence &&
        batch.offset_delta == header.last_offset_delta) {
      return batch;
    }
  }
  const std::int32_t expected = continues ? advance(batches.back().last_sequence, 1) : 0;
  if (header.base_sequence == expected) return std::nullopt;
  return fail(ErrorCode::out_of_order_sequence_number,
              "Producer {} sent sequence {}, but {} is next.", header.producer_id,
              header.base_sequence, expected);
}

void ProducerState::note(const BatchHeader& header, Timestamp now) {
  if (header.producer_id < 0 || header.base_sequence < 0) return;
  add(header.producer_id, header.producer_epoch,
      {advance(header.base_sequence, header.last_offset_delta), header.last_offset_delta,
       header.end_offset() - 1, now});
}

void ProducerState::add(std::int64_t id, std::int16_t epoch, const Batch& batch) {
  Producer& producer = producers_[id];
  if (std::exchange(producer.epoch, epoch) != epoch) producer.batches.clear();
  if (producer.batches.size() == batches_kept) producer.batches.erase(producer.batches.begin());
  producer.batches.push_back(batch);
}

void ProducerState::forget_idle(Timestamp since) {
  std::erase_if(producers_,
                [&](const auto& entry) { return entry.second.batches.back().appended < since; });
}

bool ProducerState::forget_from(Offset offset) {
  const auto is_cut = [&](const Batch& batch) { return batch.last_offset >= offset; };
  for (const auto& [id, producer] : producers_) {
    if (is_cut(producer.batches.front())) return false;
  }
  for (auto& [id, producer] : producers_) std::erase_if(producer.batches, is_cut);
  return true;
}

}  // namespace keelson::broker
