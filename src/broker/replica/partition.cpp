#include "broker/replica/partition.h"

#include <algorithm>

#include "base/log.h"

namespace keelson::broker {

Partition::Partition(Context& context, PartitionId id, std::string topic,
                     std::shared_ptr<PartitionLog> log, Task on_proposal)
    : context_(context),
      id_(id),
      topic_(std::move(topic)),
      log_(std::move(log)),
      on_proposal_(std::move(on_proposal)) {}

void Partition::apply(const metadata::Partition& state, std::shared_ptr<const LogConfig> config) {
  log_->set_config(std::move(config));
  const bool is_new_epoch = std::exchange(leader_epoch_, state.leader_epoch) != state.leader_epoch;
  leader_ = state.leader;
  if (state.leader != context_.self()) {
    stop_leading();
  } else if (is_new_epoch || !leadership_) {
    if (!leadership_) reigns_since_ = context_.now();
    leadership_.emplace(context_.self(), state, log_->end(), context_.now());
  } else {
    leadership_->update(state, context_.now());
  }
  review_isr();
  wake_all();
}

void Partition::stand_down() {
  leader_.reset();
  stop_leading();
  wake_all();
}

void Partition::stop_leading() {
  if (leadership_) ++reign_;
  leadership_.reset();
}

void Partition::wake_all() {
  context_.waitlist.raise(on_appended);
  context_.waitlist.raise(on_committed);
}

ErrorCode Partition::check_leader(Epoch asked_in) const {
  if (asked_in > leader_epoch_) return ErrorCode::unknown_leader_epoch;
  if (asked_in >= Epoch(0) && asked_in < leader_epoch_) return ErrorCode::fenced_leader_epoch;
  return leadership_ ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

Leadership::Facts Partition::facts() const {
  return {.end = log_->end(),
          .high_watermark = log_->high_watermark(),
          .min_insync_replicas = log_->config().min_insync_replicas,
          .lag_max = context_.config.broker.replication.lag_max,
          .broker_epoch = context_.epoch,
          .image = context_.image(),
          .now = context_.now(),
          .start = log_->start()};
}

ApiResult<Partition::Appended> Partition::append(BatchHeader header, Bytes& batch, bool needs_all) {
  const LogConfig& config = log_->config();
  if (needs_all && leadership_->is_under_min_isr(config.min_insync_replicas)) {
    return fail(ErrorCode::not_enough_replicas, "{} has fewer than min.insync.replicas={} in sync.",
                name(), config.min_insync_replicas);
  }
  // We may have turned away a producer's first batch a moment ago, before we led. If those behind
  // it get the same answer, it sends them all again, in order.
  const bool is_new_leader = context_.now() - reigns_since_ < 1s;
  auto checked = log_->producers().check(header, is_new_leader || log_->end() == Offset(0));
  if (!checked && is_new_leader && checked.error().code == ErrorCode::unknown_producer_id) {
    checked.error().code = ErrorCode::not_leader_or_follower;
  }
  if (const auto first = TRY(std::move(checked))) {
    return Appended{{reign_, first->last_offset + 1},
                    first->last_offset - first->offset_delta,
                    config.log_append_time ? first->appended : no_timestamp};
  }
  // The checksum covers neither.
  header.base_offset = log_->end();
  header.epoch = leader_epoch_;
  header.write(batch);
  if (!context_.environment.must(log_->append(batch))) {
    stand_down();
    return fail(ErrorCode::kafka_storage_error, "The broker's disk has failed.");
  }
  context_.waitlist.raise(on_appended);
  advance_high_watermark();
  return Appended{{reign_, log_->end()},
                  header.base_offset,
                  config.log_append_time ? header.max_timestamp : no_timestamp};
}

std::optional<ErrorCode> Partition::outcome_of(Receipt receipt) const {
  if (receipt.reign != reign_) return ErrorCode::not_leader_or_follower;
  if (log_->high_watermark() >= receipt.end) return ErrorCode::none;
  if (leadership_->is_under_min_isr(log_->config().min_insync_replicas)) {
    return ErrorCode::not_enough_replicas_after_append;
  }
  return std::nullopt;
}

void Partition::advance_high_watermark() {
  if (log_->high_watermark() == log_->end()) return;
  const Offset reached = leadership_->high_watermark(facts());
  if (reached <= log_->high_watermark()) return;
  log_->raise_high_watermark(reached);
  context_.waitlist.raise(on_committed);
}

void Partition::on_follower_fetch(const Leadership::Fetch& fetch) {
  const auto low_watermark = [&] {
    return leadership_->low_watermark(log_->start(), context_.image());
  };
  const Offset before = log_->start() == Offset(0) ? Offset(0) : low_watermark();
  if (leadership_->on_fetch(fetch, facts())) on_proposal_();
  advance_high_watermark();
  if (before < log_->start() && low_watermark() > before) context_.waitlist.raise(on_committed);
}

void Partition::delete_before(Offset offset) {
  log_->raise_start(offset);
  wake_all();
}

void Partition::review_isr() {
  if (!leadership_) return;
  if (leadership_->review(facts())) on_proposal_();
  advance_high_watermark();
}

void Partition::withdraw_proposal() {
  leadership_->withdraw(context_.now());
  advance_high_watermark();
}

Result<> Partition::take(const FetchResponse::Partition& fetched) {
  if (const auto& [epoch, end] = fetched.diverging_epoch; end >= Offset(0)) {
    return truncate({epoch, end});
  }
  // A leader that starts where we end may know nothing of our last epoch. If our tail is wrong, it
  // must not become committed, nor make its producers' retries pass for duplicates.
  if (fetched.log_start_offset == log_->end() && log_->high_watermark() < log_->end() &&
      log_->epochs().latest() != leader_epoch_ &&
      !context_.environment.must(log_->restart_at(log_->end()))) {
    return {};
  }
  const SharedBytes records = fetched.records ? fetched.records->bytes : SharedBytes();
  std::size_t size = 0;
  Offset end = log_->end();
  for (const RecordBatch& batch : TRY(RecordBatch::parse_all(records))) {
    // The leader sends from its file, which it may have truncated and written again meanwhile.
    if (batch.epoch() > leader_epoch_) break;
    if (batch.base_offset() < end) {
      // Only an empty log can start in the middle of a batch, after DeleteRecords.
      if (size > 0 || log_->start() != end)
        return fail("it sent offset {} again", batch.base_offset());
      if (!context_.environment.must(log_->restart_at(batch.base_offset()))) return {};
    }
    end = batch.end_offset();
    size += batch.bytes().size();
  }
  if (size > 0 && !context_.environment.must(log_->append(records.view().first(size)))) return {};
  log_->raise_high_watermark(fetched.high_watermark);
  log_->raise_start(std::min(fetched.log_start_offset, log_->high_watermark()));
  return {};
}

Result<> Partition::truncate(LogEnd leaders) {
  const Offset own = log_->epochs().end_of(leaders.epoch, log_->end()).offset;
  const Offset point = std::min(own, leaders.offset);
  if (point >= log_->end()) return fail("it reports a divergence where there is none");
  if (point < log_->high_watermark()) {
    log::warn("{} loses the committed offsets {} to {}: its leader, broker {}, lacks them", name(),
              point, log_->high_watermark() - 1, or_minus_one(leader_));
  } else {
    log::info("Truncating {} from offset {} to {}, to match its leader", name(), log_->end(),
              point);
  }
  context_.environment.must(log_->truncate(point));
  return {};
}

}  // namespace keelson::broker
