#include "sim/data/clients.h"

#include "protocol/quorum_messages.h"

namespace keelson::sim {
namespace {

constexpr int in_flight_max = 5;
constexpr Duration timeout = 1s;

}  // namespace

PartitionClient::PartitionClient(DataCluster& cluster, NodeId host, std::string topic,
                                 std::int32_t index)
    : cluster_(cluster),
      scheduler_(cluster.world().scheduler),
      host_(host),
      links_(cluster.world(), host),
      topic_(std::move(topic)),
      id_{{}, index} {}

bool PartitionClient::refresh() {
  const metadata::Topic* topic = cluster_.image().topics.find(topic_);
  if (topic == nullptr) return false;
  const metadata::Partition state = topic->partitions.find(id_.index).value();
  // Metadata may be stale, and so may the replica that it names.
  leader_ = state.leader && !scheduler_.one_in(5) ? *state.leader : scheduler_.pick(state.replicas);
  return std::exchange(id_.topic, topic->id) != topic->id;
}

void PartitionClient::later(Duration delay_max, Task step) {
  scheduler_.after(scheduler_.random().between(0ms, delay_max), std::move(step));
}

Producer::Producer(DataCluster& cluster, NodeId host, std::string topic, std::int32_t index)
    : PartitionClient(cluster, host, std::move(topic), index),
      pause_max_(scheduler_.one_in(4) ? 40ms : 250ms),
      window_(scheduler_.one_in(2) ? 1 : in_flight_max) {
  tick();
}

void Producer::tick() {
  if (is_stopped_) return;
  if (!producer_id_) return ask_for_id();
  later(pause_max_, [this] { tick(); });
  if (!pending_.empty() && batches_ - pending_.begin()->first >= (is_known_ ? window_ : 1)) return;
  pending_.emplace(batches_, Pending{next_batch(), scheduler_.now()});
  send(batches_++);
}

void Producer::ask_for_id() {
  refresh();
  if (!leader_) return later(100ms, [this] { tick(); });
  links_.to(*leader_).call(InitProducerIdRequest{.transactional_id = std::nullopt}, timeout,
                           [this](const LinkResult<InitProducerIdResponse>& response) {
                             if (response && response->error_code == ErrorCode::none) {
                               producer_id_ = response->producer_id;
                             }
                             later(100ms, [this] { tick(); });
                           });
}

void Producer::start_afresh() {
  producer_id_.reset();
  sequence_ = 0;
  is_known_ = false;
  pending_.clear();
}

RecordBatch Producer::next_batch() {
  Random& random = scheduler_.random();
  BatchBuilder builder(BatchBuilder::Kind::data, Offset(0), Epoch(-1), links_.wall_time());
  for (std::uint64_t left = 1 + random.below(3); left > 0; --left) {
    const std::string key = fmt::to_string(random.below(20));
    builder.add(bytes_of(key), bytes_of(fmt::format("{}/{}/{}", host_, batches_, left)));
  }
  const RecordBatch plain = std::move(builder).finish();
  Bytes bytes(plain.bytes().view().begin(), plain.bytes().view().end());
  BatchHeader header = plain.header();
  header.producer_id = producer_id_.value();
  header.producer_epoch = 0;
  header.base_sequence = std::exchange(sequence_, sequence_ + header.record_count);
  header.seal(bytes);
  return RecordBatch::parse(SharedBytes(std::move(bytes))).value();
}

void Producer::send(int number) {
  if (!pending_.contains(number)) return;
  const ByteView batch = pending_.at(number).batch.bytes().view();
  ProduceRequest request{
      .acks = -1,
      .timeout_ms = 700,
      .topic_data = {{topic_, id_.topic, {{id_.index, Bytes(batch.begin(), batch.end())}}}}};
  links_.to(*leader_, number % in_flight_max)
      .call(std::move(request), timeout,
            [this, number, broker = *leader_](const LinkResult<ProduceResponse>& response) {
              if (!pending_.contains(number)) return;
              if (!response) return retry(number);
              on_answer(number, broker, response->responses.at(0).partition_responses.at(0));
            });
}

void Producer::on_answer(int number, NodeId broker, const ProduceResponse::Partition& answer) {
  History& history = cluster_.history(id_);
  if (answer.error_code == ErrorCode::none) {
    const Pending done = pending_.extract(number).mapped();
    history.on_acknowledged(broker, done.batch, answer.base_offset);
    is_known_ = true;
    ++acknowledged_;
    last_success_ = std::max(last_success_, done.made);
    return;
  }
  const bool is_forgotten = answer.error_code == ErrorCode::out_of_order_sequence_number ||
                            answer.error_code == ErrorCode::unknown_producer_id;
  if (is_forgotten && number == pending_.begin()->first && history.may_forget_producers()) {
    return start_afresh();
  }
  retry(number);
}

void Producer::retry(int number) {
  if (refresh()) return start_afresh();
  later(200ms, [this, number] { send(number); });
}

Consumer::Consumer(DataCluster& cluster, NodeId host, std::string topic, std::int32_t index)
    : PartitionClient(cluster, host, std::move(topic), index) {
  fetch();
}

bool Consumer::has_read_all() {
  rereads_ = false;
  if (!is_at_end_ || !cluster_.partitions().contains(id_)) return false;
  const History& history = cluster_.history(id_);
  return history.is_void() || position_ == history.committed();
}

void Consumer::fetch() {
  if (!leader_ && refresh()) position_ = {};
  if (!leader_) return later(100ms, [this] { fetch(); });
  if (rereads_ && scheduler_.one_in(50)) {
    position_ = Offset(scheduler_.random().below(position_.value));
  }
  const FetchRequest::Partition wanted{
      .partition = id_.index, .fetch_offset = position_, .partition_max_bytes = 5000};
  FetchRequest request{.max_wait_ms = 500, .min_bytes = 1, .topics = {{"", id_.topic, {wanted}}}};
  links_.to(*leader_).call(std::move(request), timeout, [this](const auto& response) {
    is_at_end_ = false;
    const auto* answer = response ? &response->responses.at(0).partitions.at(0) : nullptr;
    if (answer && answer->error_code == ErrorCode::offset_out_of_range) return go_to_start();
    later(100ms, [this] { fetch(); });
    if (!answer || answer->error_code != ErrorCode::none) return leader_.reset();
    position_ = cluster_.history(id_).on_read(*leader_, position_, answer->records.value().bytes);
    is_at_end_ = position_ >= answer->high_watermark;
  });
}

void Consumer::go_to_start() {
  constexpr std::int64_t earliest = -2;
  ListOffsetsRequest request{.replica_id = NodeId(-1),
                             .topics = {{topic_, {{id_.index, Epoch(-1), earliest}}}}};
  links_.to(leader_.value()).call(std::move(request), timeout, [this](const auto& response) {
    later(100ms, [this] { fetch(); });
    if (response) position_ = std::max(Offset(0), response->topics.at(0).partitions.at(0).offset);
  });
}

}  // namespace keelson::sim
