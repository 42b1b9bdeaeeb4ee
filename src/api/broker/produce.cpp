#include "api/broker/handlers.h"
#include "base/text.h"
#include "broker/log/validation.h"

namespace keelson::api {
namespace {

using broker::Partition;
using security::AclOperation;

constexpr std::int16_t all_replicas = -1;
constexpr Version first_with_zstd = 7;
constexpr Version first_produce_by_id = 13;

class Produce {
 public:
  Produce(BrokerExchange exchange, std::int16_t acks)
      : exchange_(std::move(exchange)), acks_(acks) {}

  void append(ProduceRequest::Topic& data, bool is_transactional) {
    const metadata::Topics& topics = exchange_.image().topics;
    const bool by_id = exchange_.version() >= first_produce_by_id;
    const metadata::Topic* topic = by_id ? topics.find(data.topic_id) : topics.find(data.name);
    const ApiResult<> allowed = admit(topic != nullptr ? topic->name : data.name,
                                      by_id && topic == nullptr, is_transactional);

    ProduceResponse::Topic& answers = response_.responses.emplace_back(
        ProduceResponse::Topic{data.name, topic != nullptr ? topic->id : data.topic_id});
    for (ProduceRequest::Partition& part : data.partition_data) {
      answers.partition_responses.push_back({.index = part.index, .base_offset = Offset(-1)});
      const ApiResult<> appended = allowed.and_then([&] { return append(topic, part); });
      if (!appended)
        refuse(response_.responses.size() - 1, answers.partition_responses.size() - 1,
               appended.error());
    }
  }

  [[nodiscard]] std::vector<broker::Waitlist::Signal*> signals() const {
    std::vector<broker::Waitlist::Signal*> signals;
    for (const Awaited& each : awaited_) signals.push_back(&each.partition->on_committed);
    return signals;
  }

  bool operator()(bool is_last) {
    std::erase_if(awaited_, [&](const Awaited& each) {
      std::optional<ErrorCode> outcome = each.partition->outcome_of(each.receipt);
      if (!outcome && is_last) outcome = ErrorCode::request_timed_out;
      if (outcome && outcome != ErrorCode::none) refuse(each.topic, each.index, {*outcome});
      return outcome.has_value();
    });
    if (!awaited_.empty()) return false;
    if (acks_ != 0) {
      exchange_.respond(response_);
    } else if (failure_) {  // Only a closed connection can tell it to look for the leader again.
      exchange_.done(fail("a write with acks=0 failed with {}", *failure_));
    } else {
      exchange_.done(std::nullopt);
    }
    return true;
  }

 private:
  struct Awaited {
    broker::PartitionPtr partition;
    Partition::Receipt receipt;
    // Its place in the response.
    std::size_t topic;
    std::size_t index;
  };

  [[nodiscard]] ApiResult<> admit(const std::string& name, bool has_unknown_id,
                                  bool is_transactional) const {
    if (acks_ < all_replicas || acks_ > 1)
      return fail(ErrorCode::invalid_required_acks, "acks must be 0, 1 or all.");
    if (is_transactional)
      return fail(ErrorCode::unsupported_version, "Keelson's broker has no transactions.");
    if (has_unknown_id) return tl::unexpected(ApiError{ErrorCode::unknown_topic_id});
    TRY(exchange_.access().require(AclOperation::write, security::topic(name)));
    if (name != broker::offsets_topic) return {};
    return fail(ErrorCode::invalid_topic_exception, "Only brokers write to {}.", quote(name));
  }

  ApiResult<> append(const metadata::Topic* topic, ProduceRequest::Partition& part) {
    const auto led = exchange_.broker.replicas().led(topic, part.index);
    if (!led) return tl::unexpected(ApiError{led.error()});
    if (exchange_.has_had_its_turn()) return tl::unexpected(ApiError{ErrorCode::request_timed_out});
    Partition& partition = **led;
    ProduceResponse::Topic& answers = response_.responses.back();
    ProduceResponse::Partition& answer = answers.partition_responses.back();
    answer.log_start_offset = partition.log().start();

    Bytes batch = std::move(part.records).value_or(Bytes());
    const std::optional<BatchHeader> sent = BatchHeader::read(batch);
    if (sent && sent->compression() == static_cast<int>(Compression::zstd) &&
        exchange_.version() < first_with_zstd) {
      return fail(ErrorCode::unsupported_compression_type, "This client is too old for zstd.");
    }
    const BatchHeader header =
        TRY(broker::admit_batch(batch, partition.log().config(), exchange_.context().wall_time()));
    const Partition::Appended appended =
        TRY(partition.append(header, batch, acks_ == all_replicas));
    answer.base_offset = appended.base;
    answer.log_append_time_ms = to_millis(appended.log_append_time);
    if (acks_ == all_replicas) {
      awaited_.push_back({*led, appended.receipt, response_.responses.size() - 1,
                          answers.partition_responses.size() - 1});
    }
    return {};
  }

  void refuse(std::size_t topic, std::size_t index, const ApiError& error) {
    ProduceResponse::Topic& answers = response_.responses[topic];
    ProduceResponse::Partition& answer = answers.partition_responses[index];
    failure_ = answer.error_code = error.code;
    if (!error.message.empty()) answer.error_message = error.message;
    exchange_.name_leader(answers.topic_id, answer.index, answer, response_.node_endpoints);
  }

  BrokerExchange exchange_;
  std::int16_t acks_;
  ProduceResponse response_;
  std::vector<Awaited> awaited_;
  std::optional<ErrorCode> failure_;
};

// The right to write to any topic is enough (KIP-679).
bool may_be_idempotent(const security::Access& access, const metadata::Image& image) {
  const auto may_write = [&](std::string_view name) {
    return access.allows(AclOperation::write, security::topic(name));
  };
  // No topic has an empty name, so that one stands for those that no ACL names.
  if (access.allows(AclOperation::idempotent_write, security::cluster) || may_write(""))
    return true;
  for (const auto& [id, acl] : image.acls) {
    if (security::ResourceType{acl.resource_type} == security::ResourceType::topic &&
        may_write(acl.resource_name))
      return true;
  }
  return false;
}

}  // namespace

void serve(BrokerExchange exchange, ProduceRequest request) {
  broker::Waitlist& waitlist = exchange.context().waitlist;
  const Instant deadline = exchange.deadline(request.timeout_ms);
  Produce produce(std::move(exchange), request.acks);
  for (ProduceRequest::Topic& data : request.topic_data)
    produce.append(data, request.transactional_id.has_value());
  const auto signals = produce.signals();
  waitlist.wait(signals, deadline, std::move(produce));
}

void serve(BrokerExchange exchange, InitProducerIdRequest request) {
  if (request.transactional_id) {
    return exchange.respond(InitProducerIdResponse{.error_code = ErrorCode::unsupported_version});
  }
  if (!may_be_idempotent(exchange.access(), exchange.image())) {
    return exchange.respond(InitProducerIdResponse{
        .error_code = exchange.check(AclOperation::idempotent_write, security::cluster)});
  }
  broker::Broker& broker = exchange.broker;
  broker.producer_ids().take(
      broker.context().now() + 1s,
      [exchange = std::move(exchange)](std::optional<std::int64_t> id) mutable {
        exchange.respond(
            id ? InitProducerIdResponse{.producer_id = *id}
               : InitProducerIdResponse{.error_code = ErrorCode::coordinator_load_in_progress});
      });
}

}  // namespace keelson::api
