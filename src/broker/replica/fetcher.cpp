#include "broker/replica/fetcher.h"

#include <algorithm>

#include "base/log.h"

namespace keelson::broker {
namespace {

constexpr std::int64_t earliest_timestamp = -2;

// The usual cause is a leader whose metadata is a moment behind ours, so the first wait is short.
// Returns whether it has just reached the limit, which is when the failure is worth a warning.
bool lengthen(Duration& backoff, Duration limit) {
  const Duration before = backoff;
  backoff = std::clamp<Duration>(2 * before, 1ms, std::max<Duration>(limit, 1ms));
  return backoff >= limit && backoff != before;
}

}  // namespace

Fetcher::Fetcher(Context& context, NodeId leader, Address address)
    : context_(context),
      leader_(leader),
      address_(std::move(address)),
      link_(context.environment.network.connect(Network::Peer::broker, address_)),
      alarm_(context.environment.loop.make_alarm([this] { fetch(); })) {}

void Fetcher::follow(const std::vector<PartitionPtr>& partitions) {
  std::map<PartitionId, Followed> next;
  bool has_news = false;
  for (const PartitionPtr& partition : partitions) {
    const auto known = followed_.find(partition->id());
    const bool stays = known != followed_.end() && known->second.partition == partition &&
                       known->second.epoch == partition->leader_epoch();
    next[partition->id()] = stays ? known->second : Followed{partition, partition->leader_epoch()};
    has_news |= !stays;
  }
  followed_ = std::move(next);
  if (!has_news) return;

  // The answer on its way is for another epoch, or may be held while a producer waits for us.
  if (std::exchange(is_asking_, false)) {
    link_ = context_.environment.network.connect(Network::Peer::broker, address_);
  }
  backoff_ = {};
  alarm_->set(context_.now());
}

void Fetcher::fetch() {
  const config::ReplicationConfig& config = context_.config.broker.replication;
  const Instant now = context_.now();
  FetchRequest request{.replica_id = context_.self(),
                       .replica_state = {context_.self(), context_.epoch},
                       .min_bytes = 1,
                       .max_bytes = config.response_bytes_max};
  Instant next_ready = never;
  auto entry = followed_.upper_bound(last_served_);
  for (std::size_t count = 0; count < followed_.size(); ++count, ++entry) {
    if (entry == followed_.end()) entry = followed_.begin();
    auto& [id, followed] = *entry;
    if (followed.ready_at > now) {
      next_ready = std::min(next_ready, followed.ready_at);
      continue;
    }
    if (followed.is_out_of_range) return ask_for_start(followed);
    if (request.topics.empty() || request.topics.back().topic_id != id.topic) {
      request.topics.push_back({followed.partition->topic(), id.topic});
    }
    request.topics.back().partitions.push_back(position_of(followed));
  }
  if (request.topics.empty()) return alarm_->set(next_ready);

  const Duration wait = std::min(config.fetch_wait, next_ready - now);
  request.max_wait_ms = static_cast<std::int32_t>(std::chrono::ceil<Milliseconds>(wait).count());
  is_asking_ = true;
  link_->call(std::move(request), wait + config.socket_timeout,
              [this](const LinkResult<FetchResponse>& response) { on_response(response); });
}

FetchRequest::Partition Fetcher::position_of(const Followed& followed) const {
  const PartitionLog& log = followed.partition->log();
  return {.partition = followed.partition->id().index,
          .current_leader_epoch = followed.epoch,
          .fetch_offset = log.end(),
          .last_fetched_epoch = or_minus_one(log.epochs().latest()),
          .log_start_offset = log.start(),
          .partition_max_bytes = context_.config.broker.replication.partition_bytes_max};
}

void Fetcher::on_response(const LinkResult<FetchResponse>& response) {
  is_asking_ = false;
  if (!response || response->error_code != ErrorCode::none) {
    if (lengthen(backoff_, context_.config.broker.replication.fetch_backoff)) {
      log::warn("Cannot fetch from broker {} at {}: {}", leader_, address_,
                response ? to_string(response->error_code) : response.error().message);
    }
    return alarm_->set(context_.now() + backoff_);
  }
  backoff_ = {};
  for (const FetchResponse::Topic& topic : response->responses) {
    for (const FetchResponse::Partition& fetched : topic.partitions) {
      const auto found = followed_.find({topic.topic_id, fetched.partition_index});
      if (found != followed_.end()) take(found->second, fetched);
    }
  }
  // In a task of its own, so that nothing is asked for after a write has failed.
  alarm_->set(context_.now());
}

void Fetcher::take(Followed& followed, const FetchResponse::Partition& fetched) {
  if (fetched.error_code != ErrorCode::none) {
    followed.is_out_of_range = fetched.error_code == ErrorCode::offset_out_of_range;
    return back_off(followed, to_string(fetched.error_code));
  }
  if (fetched.records && fetched.records->size() > 0) last_served_ = followed.partition->id();
  if (const Result<> taken = followed.partition->take(fetched); !taken) {
    return back_off(followed, taken.error().message);
  }
  followed.backoff = {};
}

// The leader has deleted what we need next, or we hold nothing and start after its end.
void Fetcher::ask_for_start(Followed& followed) {
  const PartitionId id = followed.partition->id();
  followed.is_out_of_range = false;
  is_asking_ = true;
  ListOffsetsRequest request{
      .replica_id = context_.self(),
      .topics = {{followed.partition->topic(), {{id.index, followed.epoch, earliest_timestamp}}}}};
  link_->call(
      std::move(request), context_.config.broker.replication.socket_timeout,
      [this, id](const LinkResult<ListOffsetsResponse>& response) {
        is_asking_ = false;
        alarm_->set(context_.now());
        const auto found = followed_.find(id);
        if (found == followed_.end() || !response || response->topics.empty()) return;
        PartitionLog& log = found->second.partition->log();
        for (const ListOffsetsResponse::Partition& start : response->topics.front().partitions) {
          const bool has_nothing_to_keep = start.offset > log.end() || log.start() == log.end();
          if (start.error_code != ErrorCode::none || start.offset < Offset(0) ||
              !has_nothing_to_keep)
            continue;
          log::info("Copying {} afresh from offset {}, where its leader's log starts",
                    found->second.partition->name(), start.offset);
          context_.environment.must(log.restart_at(start.offset));
        }
      });
}

void Fetcher::back_off(Followed& followed, std::string_view cause) {
  if (lengthen(followed.backoff, context_.config.broker.replication.fetch_backoff)) {
    log::warn("Cannot fetch {} from broker {}: {}", followed.partition->name(), leader_, cause);
  }
  followed.ready_at = context_.now() + followed.backoff;
}

}  // namespace keelson::broker
