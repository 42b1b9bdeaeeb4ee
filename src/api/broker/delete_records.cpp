#include "api/broker/handlers.h"

namespace keelson::api {
namespace {

using broker::Partition;
using broker::PartitionLog;
using broker::PartitionPtr;
using security::AclOperation;

constexpr Offset all_committed(-1);

ApiResult<Offset> delete_before(Partition& partition, Offset wanted) {
  const PartitionLog& log = partition.log();
  if (log.config().compacts && !log.config().deletes)
    return tl::unexpected(ApiError{ErrorCode::policy_violation});
  const Offset offset = wanted == all_committed ? log.high_watermark() : wanted;
  if (offset < Offset(0) || offset > log.high_watermark())
    return tl::unexpected(ApiError{ErrorCode::offset_out_of_range});
  partition.delete_before(offset);
  return offset;
}

// It is answered once every live replica has moved its start, and ours is durable.
class Deletion {
 public:
  explicit Deletion(BrokerExchange exchange) : exchange_(std::move(exchange)) {}

  void begin(const DeleteRecordsRequest::Topic& topic) {
    const ErrorCode denial = exchange_.check(AclOperation::delete_, security::topic(topic.name));
    auto& answers =
        response_.topics.emplace_back(DeleteRecordsResponse::Topic{topic.name}).partitions;
    answers.reserve(topic.partitions.size());
    for (const auto& [index, offset] : topic.partitions) {
      auto& answer = answers.emplace_back(DeleteRecordsResponse::Partition{index, Offset(-1)});
      const auto led = exchange_.led(denial, exchange_.image().topics.find(topic.name), index);
      const ApiResult<Offset> start =
          led ? delete_before(**led, offset) : tl::unexpected(ApiError{led.error()});
      answer.error_code = start ? ErrorCode::request_timed_out : start.error().code;
      if (start) awaited_.push_back({*led, *start, &answer});
    }
  }

  [[nodiscard]] std::vector<broker::Waitlist::Signal*> signals() const {
    std::vector signals{&exchange_.context().on_metadata};  // A follower may be fenced.
    for (const Awaited& each : awaited_) signals.push_back(&each.partition->on_committed);
    return signals;
  }

  bool operator()(bool is_last) {
    std::erase_if(awaited_, [&](const Awaited& each) {
      const broker::Leadership* leadership = each.partition->leadership();
      if (leadership == nullptr) {
        each.answer->error_code = ErrorCode::not_leader_or_follower;
        return true;
      }
      const Offset low =
          leadership->low_watermark(each.partition->log().start(), exchange_.image());
      if (low >= each.start) *each.answer = {each.answer->partition_index, low};
      return low >= each.start;
    });
    if (!awaited_.empty() && !is_last) return false;
    broker::LogStore& logs = exchange_.broker.logs();
    logs.checkpoint([exchange = std::move(exchange_), response = std::move(response_)]() mutable {
      exchange.respond(response);
    });
    return true;
  }

 private:
  struct Awaited {
    PartitionPtr partition;
    Offset start;
    DeleteRecordsResponse::Partition* answer;
  };

  BrokerExchange exchange_;
  DeleteRecordsResponse response_;
  std::vector<Awaited> awaited_;
};

}  // namespace

void serve(BrokerExchange exchange, DeleteRecordsRequest request) {
  broker::Waitlist& waitlist = exchange.context().waitlist;
  const Instant deadline = exchange.deadline(request.timeout_ms);
  Deletion deletion(std::move(exchange));
  for (const DeleteRecordsRequest::Topic& topic : request.topics) deletion.begin(topic);
  const auto signals = deletion.signals();
  waitlist.wait(signals, deadline, std::move(deletion));
}

}  // namespace keelson::api
