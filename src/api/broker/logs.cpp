// Questions about logs.

#include <set>

#include "api/broker/handlers.h"
#include "base/log.h"

namespace keelson::api {
namespace {

using broker::Partition;
using broker::PartitionLog;
using broker::PartitionPtr;
using security::AclOperation;

// What ListOffsets takes in place of a timestamp. Those below are about tiered storage.
enum Special : std::int64_t { latest = -1, earliest = -2, max_timestamp = -3, earliest_local = -4 };

Result<std::optional<PartitionLog::Found>, ErrorCode> find_offset(const Partition& partition,
                                                                  std::int64_t wanted,
                                                                  bool is_client) {
  using Found = PartitionLog::Found;
  PartitionLog& log = partition.log();
  if (wanted == earliest || wanted == earliest_local) return Found{log.start(), no_timestamp};
  if (wanted < earliest_local) return std::nullopt;

  // A new leader's high watermark may be below one that the last leader showed (KIP-207).
  const bool may_lag = is_client && log.high_watermark() < partition.leadership()->epoch_start();
  const Offset limit = is_client ? log.high_watermark() : log.end();
  Result<std::optional<Found>> found = Found{limit, no_timestamp};
  if (wanted == max_timestamp) found = log.find_latest(limit);
  if (wanted >= 0) found = log.find(Timestamp(Milliseconds(wanted)), limit);
  if (!found) {
    log::error("Cannot search {}: {}", partition.name(), found.error().message);
    return tl::unexpected(ErrorCode::kafka_storage_error);
  }
  if (may_lag && (wanted < 0 || !*found)) return tl::unexpected(ErrorCode::offset_not_available);
  return *found;
}

}  // namespace

void serve(BrokerExchange exchange, ListOffsetsRequest request) {
  constexpr Version first_with_offset_not_available = 5;
  ListOffsetsResponse response;
  for (const ListOffsetsRequest::Topic& topic : request.topics) {
    const ErrorCode denial = exchange.check(AclOperation::describe, security::topic(topic.name));
    auto& answers = response.topics.emplace_back(ListOffsetsResponse::Topic{topic.name}).partitions;
    for (const ListOffsetsRequest::Partition& wanted : topic.partitions) {
      auto& answer = answers.emplace_back(ListOffsetsResponse::Partition{wanted.partition_index});
      const auto led =
          exchange.led(exchange.has_had_its_turn() ? ErrorCode::request_timed_out : denial,
                       exchange.image().topics.find(topic.name), wanted.partition_index,
                       wanted.current_leader_epoch);
      const auto found = led.and_then([&](const PartitionPtr& partition) {
        return find_offset(*partition, wanted.timestamp, request.replica_id == NodeId(-1));
      });
      if (!found) {
        const bool is_too_new = found.error() == ErrorCode::offset_not_available &&
                                exchange.version() < first_with_offset_not_available;
        answer.error_code = is_too_new ? ErrorCode::leader_not_available : found.error();
      } else if (*found) {
        answer.offset = (*found)->offset;
        answer.timestamp = to_millis((*found)->timestamp);
        // The next record will be of this epoch.
        answer.leader_epoch = wanted.timestamp == latest || answer.offset == (*led)->log().end()
                                  ? (*led)->leader_epoch()
                                  : or_minus_one((*led)->log().epochs().at(answer.offset));
      }
    }
  }
  exchange.respond(response);
}

void serve(BrokerExchange exchange, OffsetForLeaderEpochRequest request) {
  const bool is_broker = exchange.access().allows(AclOperation::cluster_action, security::cluster);
  OffsetForLeaderEpochResponse response;
  for (const auto& [name, partitions] : request.topics) {
    const ErrorCode denial =
        is_broker ? ErrorCode::none : exchange.check(AclOperation::describe, security::topic(name));
    auto& answers =
        response.topics.emplace_back(OffsetForLeaderEpochResponse::Topic{name}).partitions;
    for (const auto& [index, asked_in, epoch] : partitions) {
      const auto led = exchange.led(denial, exchange.image().topics.find(name), index, asked_in);
      auto& answer = answers.emplace_back(
          OffsetForLeaderEpochResponse::Partition{led ? ErrorCode::none : led.error(), index});
      if (!led || epoch < Epoch(0) || epoch > (*led)->leader_epoch()) continue;
      const PartitionLog& log = (*led)->log();
      const LogEnd end = epoch == (*led)->leader_epoch() ? LogEnd{epoch, log.end()}
                                                         : log.epochs().end_of(epoch, log.end());
      answer.leader_epoch = end.epoch;
      answer.end_offset = end.offset;
    }
  }
  exchange.respond(response);
}

void serve(BrokerExchange exchange, DescribeLogDirsRequest request) {
  DescribeLogDirsResponse response{.error_code =
                                       exchange.check(AclOperation::describe, security::cluster)};
  if (response.error_code != ErrorCode::none) return exchange.respond(response);
  std::set<std::pair<std::string, std::int32_t>> wanted;
  for (const auto& [name, indexes] :
       request.topics.value_or(std::vector<DescribeLogDirsRequest::Topic>())) {
    for (const std::int32_t index : indexes) wanted.emplace(name, index);
  }
  for (const broker::LogDirectory& directory : exchange.broker.logs().directories()) {
    auto& described = response.results.emplace_back(
        DescribeLogDirsResponse::Directory{.log_dir = directory.path()});
    if (const auto space = exchange.context().environment.disk.space(directory.path())) {
      described.total_bytes = static_cast<std::int64_t>(space->capacity);
      described.usable_bytes = static_cast<std::int64_t>(space->available);
    }
    for (const auto& [id, entry] : directory.logs()) {
      if (request.topics && !wanted.contains({entry.topic, id.index})) continue;
      if (described.topics.empty() || described.topics.back().name != entry.topic)
        described.topics.push_back({entry.topic});
      described.topics.back().partitions.push_back(
          {id.index, static_cast<std::int64_t>(entry.log->size())});
    }
  }
  exchange.respond(response);
}

void serve(BrokerExchange exchange, DescribeProducersRequest request) {
  DescribeProducersResponse response;
  std::set<const Partition*> described;  // A repeat could make a small request cost a lot.
  for (const auto& [name, indexes] : request.topics) {
    const ErrorCode denial = exchange.check(AclOperation::read, security::topic(name));
    auto& answers = response.topics.emplace_back(DescribeProducersResponse::Topic{name}).partitions;
    for (const std::int32_t index : indexes) {
      const auto led = exchange.led(denial, exchange.image().topics.find(name), index);
      if (led && !described.insert(led->get()).second) continue;
      auto& answer = answers.emplace_back(
          DescribeProducersResponse::Partition{index, led ? ErrorCode::none : led.error()});
      if (!led) continue;
      for (const auto& [id, producer] : (*led)->log().producers().producers()) {
        const auto& last = producer.batches.back();
        answer.active_producers.push_back(
            {id, producer.epoch, last.last_sequence, to_millis(last.appended), -1});
      }
    }
  }
  exchange.respond(response);
}

}  // namespace keelson::api
