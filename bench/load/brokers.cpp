#include "base/random.h"
#include "load/workload.h"
#include "net/listener.h"
#include "protocol/cluster_messages.h"
#include "protocol/features.h"

namespace keelson::load {
namespace {

// As much of a broker as a controller sees: it listens, registers, and sends heartbeats.
class StandIn {
 public:
  StandIn(net::EventLoop& loop, BrokerRegistrationRequest registration,
          std::vector<Address> controllers)
      : loop_(loop),
        registration_(std::move(registration)),
        controllers_(std::move(controllers)),
        alarm_(loop.make_alarm([this] { epoch_ ? heartbeat() : enrol(); })) {
    const SecuredListener& own = registration_.listeners.front();
    listener_ = must(net::listen(loop, {own.host, own.port}, {}, [](const net::Channel&) {
      return [](const Bytes&, net::Responder) {};
    }));
    try_next_controller();
  }

 private:
  void enrol() {
    connection_->call(registration_, {patience}, [this](auto answer) {
      if (!is_from_the_leader(answer)) return try_next_controller();
      epoch_ = answer->broker_epoch;
      heartbeat();
    });
  }

  void heartbeat() {
    const BrokerHeartbeatRequest request{.broker_id = registration_.broker_id,
                                         .broker_epoch = epoch_.value(),
                                         .current_metadata_offset = Offset(INT64_MAX)};
    connection_->call(request, {patience}, [this](auto answer) {
      // Kafka gives up on a heartbeat that has waited a second for its turn.
      if (answer && answer->error_code == ErrorCode::request_timed_out) return heartbeat();
      if (!is_from_the_leader(answer)) return try_next_controller();
      if (!answer->is_fenced && !std::exchange(announced_, true)) {
        say(fmt::format("{} {}", registration_.broker_id, *epoch_));
      }
      alarm_->set(loop_.now() + 2s);
    });
  }

  static bool is_from_the_leader(const auto& answer) {
    if (!answer || answer->error_code == ErrorCode::not_controller) return false;
    must(answer->error_code);
    return true;
  }

  void try_next_controller() {
    connection_ = std::make_unique<client::Connection>(
        loop_, controllers_[attempts_++ % controllers_.size()], "stand-in");
    alarm_->set(loop_.now() + 50ms);
  }

  net::EventLoop& loop_;
  BrokerRegistrationRequest registration_;
  std::vector<Address> controllers_;
  std::unique_ptr<Alarm> alarm_;
  std::unique_ptr<net::Listener> listener_;
  std::unique_ptr<client::Connection> connection_;
  std::size_t attempts_ = 0;
  std::optional<BrokerEpoch> epoch_;
  bool announced_ = false;
};

}  // namespace

// CLUSTER_ID FIRST_ID FIRST_PORT COUNT HOST:PORT...
// Runs until it is killed. Prints each broker's id and epoch once it is unfenced.
void brokers(Arguments arguments) {
  const std::string cluster_id = arguments.text();
  const NodeId first_id(arguments.small_number());
  const int first_port = arguments.small_number();
  const int count = arguments.small_number();
  const std::vector<Address> controllers = arguments.remaining_addresses();

  net::EventLoop loop;
  Random random = Random::from_system();
  std::deque<StandIn> stand_ins;
  for (int index = 0; index < count; ++index) {
    const auto port = static_cast<std::uint16_t>(first_port + index);
    stand_ins.emplace_back(
        loop,
        BrokerRegistrationRequest{.broker_id = first_id + index,
                                  .cluster_id = cluster_id,
                                  .incarnation_id = Uuid::random(random),
                                  .listeners = {{"PLAINTEXT", "127.0.0.1", port}},
                                  .features = supported_features(),
                                  .log_dirs = {Uuid::random(random)}},
        controllers);
  }
  loop.run();
}

}  // namespace keelson::load
