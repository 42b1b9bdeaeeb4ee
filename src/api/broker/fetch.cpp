#include "api/broker/handlers.h"
#include "base/log.h"

namespace keelson::api {
namespace {

using broker::Partition;
using broker::PartitionLog;
using security::AclOperation;

constexpr Version first_fetch_by_id = 13;
// Below this, copying costs less than a system call of its own.
constexpr std::size_t zero_copy_bytes_min = 16 * kibibyte;

class Fetch {
 public:
  Fetch(BrokerExchange exchange, FetchRequest request)
      : exchange_(std::move(exchange)),
        request_(std::move(request)),
        follower_(
            unless_negative(std::max(request_.replica_id, request_.replica_state.replica_id))) {
    const ErrorCode denial = follower_
                                 ? exchange_.check(AclOperation::cluster_action, security::cluster)
                                 : ErrorCode::none;
    for (const FetchRequest::Topic& wanted : request_.topics) {
      resolve(wanted, denial == ErrorCode::none ? denial : ErrorCode::topic_authorization_failed);
    }
  }

  [[nodiscard]] std::vector<broker::Waitlist::Signal*> signals() const {
    std::vector<broker::Waitlist::Signal*> signals;
    for (const Source& source : sources_) {
      if (!source.partition) continue;
      Partition& partition = **source.partition;
      signals.push_back(follower_ ? &partition.on_appended : &partition.on_committed);
    }
    return signals;
  }

  bool operator()(bool is_last) {
    // Most attempts find nothing, and should cost no more than the looking.
    if (!is_last && request_.min_bytes > 0 && !sources_.empty() && !has_news()) return false;
    Progress progress{.bytes_left = std::clamp(request_.max_bytes, 0,
                                               exchange_.context().config.broker.fetch_bytes_max)};
    FetchResponse response;
    auto source = sources_.begin();
    for (const FetchRequest::Topic& topic : request_.topics) {
      auto& answers =
          response.responses.emplace_back(FetchResponse::Topic{topic.topic, topic.topic_id})
              .partitions;
      for (const FetchRequest::Partition& wanted : topic.partitions) {
        FetchResponse::Partition& answer =
            answers.emplace_back(FetchResponse::Partition{.partition_index = wanted.partition,
                                                          .high_watermark = Offset(-1),
                                                          .aborted_transactions = std::nullopt,
                                                          .records = LogSlice()});
        answer.error_code = source->partition ? fill(**source->partition, wanted, answer, progress)
                                              : source->partition.error();
        exchange_.name_leader(source->topic_id, wanted.partition, answer, response.node_endpoints);
        progress.is_urgent |= answer.error_code != ErrorCode::none;
        ++source;
      }
    }
    if (!is_last && !progress.is_urgent && !sources_.empty() && progress.bytes < request_.min_bytes)
      return false;
    exchange_.respond(response);
    return true;
  }

 private:
  // One for each partition of the request, in order.
  struct Source {
    Uuid topic_id;
    const FetchRequest::Partition* wanted;
    Result<broker::PartitionPtr, ErrorCode> partition;
  };
  struct Progress {
    std::int64_t bytes_left;
    std::int64_t bytes = 0;
    bool is_urgent = false;  // To wait would gain nothing.
  };

  void resolve(const FetchRequest::Topic& wanted, ErrorCode denial) {
    const metadata::Topics& topics = exchange_.image().topics;
    const bool by_id = exchange_.version() >= first_fetch_by_id;
    const metadata::Topic* topic = by_id ? topics.find(wanted.topic_id) : topics.find(wanted.topic);
    if (denial == ErrorCode::none && by_id && topic == nullptr)
      denial = ErrorCode::unknown_topic_id;
    if (denial == ErrorCode::none && !follower_) {
      denial =
          exchange_.check(AclOperation::read, security::topic(by_id ? topic->name : wanted.topic));
    }
    for (const FetchRequest::Partition& part : wanted.partitions) {
      Source& source = sources_.emplace_back(
          Source{topic != nullptr ? topic->id : Uuid(), &part,
                 exchange_.led(denial, topic, part.partition, part.current_leader_epoch)});
      if (!follower_ || !source.partition) continue;
      Partition& partition = **source.partition;
      if (!partition.leadership()->has_follower(*follower_)) {
        // A reassignment has reached it before us.
        source.partition = tl::unexpected(ErrorCode::unknown_leader_epoch);
      } else if (is_in_range(partition.log(), part) && !divergence(partition.log(), part)) {
        partition.on_follower_fetch({*follower_, request_.replica_state.replica_epoch,
                                     part.fetch_offset, part.log_start_offset});
      }
    }
  }

  static bool is_in_range(const PartitionLog& log, const FetchRequest::Partition& wanted) {
    return wanted.fetch_offset >= log.start() && wanted.fetch_offset <= log.end();
  }

  // Where the asker's log may still agree with ours, if it does not up to its end.
  static std::optional<LogEnd> divergence(const PartitionLog& log,
                                          const FetchRequest::Partition& wanted) {
    if (wanted.last_fetched_epoch < Epoch(0) || wanted.fetch_offset < log.start())
      return std::nullopt;
    const LogEnd ours = log.epochs().end_of(wanted.last_fetched_epoch, log.end());
    const bool agrees =
        ours.epoch == wanted.last_fetched_epoch && ours.offset >= wanted.fetch_offset;
    return agrees ? std::nullopt : std::optional(ours);
  }

  [[nodiscard]] Offset limit_of(const PartitionLog& log) const {
    return follower_ ? log.end() : log.high_watermark();
  }

  // DeleteRecords waits until every follower has heard of it.
  [[nodiscard]] bool has_moved_start(const PartitionLog& log,
                                     const FetchRequest::Partition& wanted) const {
    return follower_ && wanted.log_start_offset >= Offset(0) &&
           wanted.log_start_offset < log.start();
  }

  [[nodiscard]] bool has_news() const {
    return std::ranges::any_of(sources_, [&](const Source& source) {
      if (!source.partition) return true;
      const FetchRequest::Partition& wanted = *source.wanted;
      const PartitionLog& log = (*source.partition)->log();
      return (*source.partition)->check_leader(wanted.current_leader_epoch) != ErrorCode::none ||
             wanted.fetch_offset < limit_of(log) || !is_in_range(log, wanted) ||
             has_moved_start(log, wanted) || divergence(log, wanted);
    });
  }

  ErrorCode fill(const Partition& partition, const FetchRequest::Partition& wanted,
                 FetchResponse::Partition& answer, Progress& progress) const {
    if (const ErrorCode error = partition.check_leader(wanted.current_leader_epoch);
        error != ErrorCode::none)
      return error;
    PartitionLog& log = partition.log();
    const std::optional<LogEnd> agreed = divergence(log, wanted);
    if (!agreed && !is_in_range(log, wanted)) return ErrorCode::offset_out_of_range;
    answer.high_watermark = answer.last_stable_offset = log.high_watermark();
    answer.log_start_offset = log.start();
    if (agreed) {
      answer.diverging_epoch = {agreed->epoch, agreed->offset};
      progress.is_urgent = true;
      return ErrorCode::none;
    }
    progress.is_urgent |= has_moved_start(log, wanted);
    const Result<> done = read(log, wanted, *answer.records, progress);
    if (done) return ErrorCode::none;
    log::error("Cannot serve {} from offset {}: {}", partition.name(), wanted.fetch_offset,
               done.error().message);
    return ErrorCode::kafka_storage_error;
  }

  Result<> read(PartitionLog& log, const FetchRequest::Partition& wanted, LogSlice& records,
                Progress& progress) const {
    const std::int64_t bytes_max = std::max<std::int64_t>(
        0, std::min<std::int64_t>(wanted.partition_max_bytes, progress.bytes_left));
    PartitionLog::Slice slice =
        TRY(log.read(wanted.fetch_offset, limit_of(log), bytes_max, progress.bytes == 0));
    progress.bytes += static_cast<std::int64_t>(slice.range.size);
    progress.bytes_left -= static_cast<std::int64_t>(slice.range.size);
    progress.is_urgent |= slice.has_more;
    if (slice.range.size >= zero_copy_bytes_min && slice.range.file->descriptor()) {
      records.in_file = std::move(slice.range);
    } else if (slice.range.size > 0) {
      records.bytes = SharedBytes(TRY(slice.range.read()));
    }
    return {};
  }

  BrokerExchange exchange_;
  FetchRequest request_;
  std::optional<NodeId> follower_;
  std::vector<Source> sources_;
};

}  // namespace

// A broker may decline to open a fetch session (KIP-227). Its clients then name every partition.
void serve(BrokerExchange exchange, FetchRequest request) {
  if (request.session_epoch > 0) {
    return exchange.respond(FetchResponse{.error_code = ErrorCode::fetch_session_id_not_found});
  }
  broker::Waitlist& waitlist = exchange.context().waitlist;
  const Instant deadline = exchange.deadline(request.max_wait_ms);
  Fetch fetch(std::move(exchange), std::move(request));
  const auto signals = fetch.signals();
  waitlist.wait(signals, deadline, std::move(fetch));
}

}  // namespace keelson::api
