#include "sim/data/broker_machine.h"

#include "api/broker/dispatch.h"
#include "base/invariant.h"
#include "broker/broker.h"
#include "node/node.h"
#include "sim/data/link.h"
#include "sim/peer_network.h"

namespace keelson::sim {

struct BrokerMachine::Process final : broker::Network {
  Process(World& shared, const Setup& setup, NodeId self)
      : world(shared),
        id(self),
        node_loop(thread(setup.task_time_max)),
        replay(thread(setup.task_time_max)),
        node_disk(thread(setup.disk_time_max)),
        snapshots(thread(setup.disk_time_max)),
        loop(thread(setup.task_time_max)),
        syncs(thread(10 * setup.disk_time_max)),
        cleaner(thread(10 * setup.disk_time_max)),
        peers({world.network, node_loop, id, fmt::format("{}{}", node::raft_client_prefix, id)},
              world.story) {}

  Thread thread(Duration task_time_max) {
    return {world.scheduler, world.story, name, task_time_max};
  }
  std::unique_ptr<broker::Link> connect(Peer /*peer*/, const Address& address) override {
    return std::make_unique<Link>(world.network, loop, id, host_at(address));
  }

  World& world;
  NodeId id;
  std::string name = fmt::format("node {}", id);
  Thread node_loop;
  Thread replay;
  Thread node_disk;
  Thread snapshots;
  Thread loop;
  Thread syncs;
  Thread cleaner;
  PeerNetwork peers;
  std::unique_ptr<node::Node> node;
  std::unique_ptr<broker::Broker> broker;

  bool is_listening = false;
  bool is_stopping = false;
  bool has_exited = false;
  bool will_crash = false;
  bool crash_takes_power = false;
  bool exit_takes_power = false;
};

BrokerMachine::BrokerMachine(World& world, const DataSetup& setup, NodeId id)
    : world_(world), setup_(setup), id_(id) {
  INVARIANT(setup.quorum.format(disk_, id) && disk_.make_directories(log_dir()), "node {}", id);
}

BrokerMachine::~BrokerMachine() = default;

storage::Path BrokerMachine::log_dir() const { return fmt::format("/logs-{}", disks_replaced_); }

broker::Broker* BrokerMachine::broker() const {
  return process_ ? process_->broker.get() : nullptr;
}

bool BrokerMachine::is_steady() const {
  return process_ && process_->is_listening && !process_->is_stopping && !process_->will_crash;
}

void BrokerMachine::start() {
  if (process_ || world_.scheduler.now() < down_until_) return;
  world_.story.tell("node {} starts", id_);
  ++life_;
  world_.network.plug(id_);
  Process& process = *(process_ = std::make_unique<Process>(world_, setup_.quorum, id_));
  world_.story.set_speaker(process.name);
  const auto halt = [this](const Error& error) { on_halt(error); };
  const config::NodeConfig config = setup_.config_of(id_);
  Random& random = world_.scheduler.random();

  auto opened = node::Node::open({process.node_loop, process.replay, process.node_disk,
                                  process.snapshots, disk_, process.peers, halt},
                                 config, Setup::identity_of(id_), Random(random()));
  if (!opened) return on_halt(opened.error());
  process.node = *std::move(opened);
  process.broker = std::make_unique<broker::Broker>(
      broker::Environment{process.loop, process.syncs, process.cleaner, disk_, process, halt},
      config,
      broker::Identity{cluster_id,
                       process.node->incarnation(),
                       {{log_dir(), Uuid{2 + disks_replaced_, id_.value}}}},
      Random(random()), [this] { listen(); });
  process.node->subscribe([&process](broker::Metadata metadata) {
    process.loop.post([&process, metadata = std::move(metadata)]() mutable {
      process.broker->on_metadata(std::move(metadata));
    });
  });
}

void BrokerMachine::listen() {
  process_->is_listening = true;
  const auto serve = [this](node::ConnectionId connection, Bytes request,
                            Callback<Result<Bytes>> respond) {
    auto reply = [this, respond = std::move(respond)](api::BrokerReply answer) mutable {
      if (disk_.has_failed()) return;  // The real process would be gone by now.
      respond(std::move(answer).map([](std::optional<Frame> frame) { return frame->bytes; }));
    };
    process_->loop.post([this, connection, request = std::move(request),
                         reply = std::move(reply)]() mutable {
      api::dispatch(*process_->broker, {"PLAINTEXT", {}, connection}, request, std::move(reply));
    });
  };
  world_.network.listen(id_, {serve, [](node::ConnectionId) {}});
}

void BrokerMachine::shut_down(bool then_power) {
  if (!process_ || std::exchange(process_->is_stopping, true)) return;
  world_.story.tell("node {} is asked to stop", id_);
  Process& process = *process_;
  process.exit_takes_power = then_power;
  process.loop.post([&process] {
    process.broker->shut_down([&process] {
      process.node_loop.post(
          [&process] { process.node->shut_down([&process] { process.has_exited = true; }); });
    });
  });
}

void BrokerMachine::kill() {
  if (!process_) return;
  world_.story.tell("node {} is gone", id_);
  process_.reset();
  world_.network.close(id_);
  mend_disk();
}

void BrokerMachine::keep_down(Duration span) {
  kill();
  down_until_ = world_.scheduler.now() + span;
}

void BrokerMachine::replace_disk() {
  kill();
  world_.story.tell("node {} gets a new disk", id_);
  ++disks_replaced_;
  INVARIANT(disk_.make_directories(log_dir()).has_value(), "node {}", id_);
}

void BrokerMachine::lose_power() {
  world_.story.tell("node {} loses power", id_);
  world_.network.unplug(id_);
  process_.reset();
  disk_.lose_power(world_.scheduler.random(), world_.scheduler.one_in(2));
  mend_disk();
}

void BrokerMachine::crash_after(int changes, bool with_power) {
  if (!process_) return;
  world_.story.tell("node {} will crash after {} changes to its disk", id_, changes);
  process_->will_crash = true;
  process_->crash_takes_power = with_power;
  disk_.fail_after(changes);
}

void BrokerMachine::mend_disk() {
  disk_.fail_after(std::nullopt);
  if (process_) process_->will_crash = false;
}

void BrokerMachine::on_halt(const Error& error) {
  world_.story.require(disk_.has_failed(), "node {} halted: {}", id_, error.message);
}

void BrokerMachine::after_event() {
  if (!process_ || !(process_->has_exited || disk_.has_failed())) return;
  const bool with_power =
      disk_.has_failed() ? process_->crash_takes_power : process_->exit_takes_power;
  with_power ? lose_power() : kill();
}

void BrokerMachine::pause(Duration span) {
  if (!process_) return;
  world_.story.tell("node {} pauses for {} ms", id_, to_millis(span));
  Process& process = *process_;
  for (Thread* thread : {&process.node_loop, &process.replay, &process.node_disk,
                         &process.snapshots, &process.loop, &process.syncs, &process.cleaner}) {
    thread->stall_until(world_.scheduler.now() + span);
  }
}

void BrokerMachine::stall_syncs(Duration span) {
  if (!process_) return;
  world_.story.tell("the syncs of node {} stall for {} ms", id_, to_millis(span));
  process_->syncs.stall_until(world_.scheduler.now() + span);
}

void BrokerMachine::stall_cleaner(Duration span) {
  if (!process_) return;
  world_.story.tell("the cleaner of node {} stalls for {} ms", id_, to_millis(span));
  process_->cleaner.stall_until(world_.scheduler.now() + span);
}

void BrokerMachine::stall_metadata(Duration span) {
  if (!process_) return;
  world_.story.tell("the metadata of node {} stalls for {} ms", id_, to_millis(span));
  process_->replay.stall_until(world_.scheduler.now() + span);
}

}  // namespace keelson::sim
