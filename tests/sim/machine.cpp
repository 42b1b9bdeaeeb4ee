#include "sim/machine.h"

#include "api/dispatch.h"
#include "base/invariant.h"
#include "sim/peer_network.h"
#include "sim/thread.h"
#include "storage/file_names.h"

namespace keelson::sim {

struct Machine::Process {
  Process(World& world, const Setup& setup, NodeId id)
      : name(fmt::format("node {}", id)),
        loop(world.scheduler, world.story, name, setup.task_time_max),
        controller(world.scheduler, world.story, name, setup.task_time_max),
        disk(world.scheduler, world.story, name, setup.disk_time_max),
        background(world.scheduler, world.story, name, 10 * setup.disk_time_max),
        peers({world.network, loop, id, fmt::format("{}{}", node::raft_client_prefix, id),
               std::string(setup.claims_jvm ? "apache-kafka-java" : software_name)},
              world.story) {}

  void stall_until(Instant when) {
    for (Thread* thread : {&loop, &controller, &disk, &background}) thread->stall_until(when);
  }

  std::string name;
  Thread loop;
  Thread controller;
  Thread disk;
  Thread background;
  PeerNetwork peers;
  std::unique_ptr<node::Node> node;
};

Machine::Machine(World& world, const Setup& setup, NodeId id)
    : world_(world), setup_(setup), id_(id) {
  const Result<> formatted = setup.format(disk_, id);
  INVARIANT(formatted.has_value(), "{}", formatted.error().message);
}

Machine::~Machine() = default;

const node::Node* Machine::node() const { return process_ ? process_->node.get() : nullptr; }

void Machine::start() {
  if (process_) return;
  world_.story.tell("node {} starts", id_);
  ++life_;
  process_ = std::make_unique<Process>(world_, setup_, id_);
  process_->loop.set_wall_clock_error(clock_error_);
  world_.story.set_speaker(process_->name);
  auto opened = node::Node::open(
      {process_->loop, process_->controller, process_->disk, process_->background, disk_,
       process_->peers, [this](const Error& error) { on_halt(error); }},
      setup_.config_of(id_), Setup::identity_of(id_), Random(world_.scheduler.random()()));
  for (const auto& file : disk_.durable_files()) {
    world_.story.require(has_flipped_ || file.path.find(".damaged") == file.path.npos,
                         "node {} took the sound file {} for damaged", id_, file.path);
  }
  if (!opened) return on_halt(opened.error());
  process_->node = *std::move(opened);
  world_.network.listen(
      id_, {std::bind_front(&Machine::serve, this), std::bind_front(&Machine::on_hang_up, this)});
}

void Machine::serve(node::ConnectionId connection, Bytes request, Callback<Result<Bytes>> respond) {
  process_->loop.post([this, connection, request = std::move(request),
                       respond = std::move(respond)]() mutable {
    api::dispatch(*process_->node, {listener_name, {}, connection}, request, std::move(respond));
  });
}

void Machine::on_hang_up(node::ConnectionId connection) {
  process_->loop.post([this, connection] { process_->node->broker_watch().on_closed(connection); });
}

void Machine::shut_down() {
  if (!process_) return;
  world_.story.tell("node {} is asked to stop", id_);
  process_->loop.post([this] { process_->node->shut_down([this] { exit(false); }); });
}

void Machine::kill() {
  if (!process_) return;
  world_.story.tell("node {} is gone", id_);
  process_.reset();
  world_.network.close(id_);
}

void Machine::lose_power() {
  world_.story.tell("node {} loses power", id_);
  process_.reset();
  world_.network.unplug(id_);
  disk_.lose_power(world_.scheduler.random(), world_.scheduler.one_in(2));
}

void Machine::crash_after(int changes, bool with_power) {
  world_.story.tell("node {} will crash after {} changes to its disk", id_, changes);
  crash_takes_power_ = with_power;
  disk_.fail_after(changes);
}

void Machine::fail_a_sync() {
  world_.story.tell("a sync will fail on node {}", id_);
  disk_.fail_a_sync(true);
}

void Machine::fill_disk(std::size_t room) {
  world_.story.tell("the disk of node {} has room for {} bytes", id_, room);
  disk_.leave_room(room);
}

void Machine::flip(const std::string& path, std::size_t position, std::uint8_t bits) {
  world_.story.tell("byte {} of {} on node {} changes", position, path, id_);
  has_flipped_ = true;
  disk_.flip(path, position, bits);
}

void Machine::mend_disk() {
  disk_.fail_after(std::nullopt);
  disk_.fail_a_sync(false);
  disk_.leave_room(std::nullopt);
}

void Machine::replace_disk() {
  lose_power();
  mend_disk();
  world_.story.tell("node {} gets a new disk", id_);
  const auto replace = [&]() -> Result<> {
    const storage::Path folder = storage::partition_directory(Setup::identity_of(id_).metadata_dir);
    for (const std::string& name : TRY(disk_.list(folder))) {
      if (name.find(".lost") != name.npos) continue;
      TRY(name.starts_with('0')
              ? disk_.rename(folder / name, folder / fmt::format("{}.lost-{}", name, life_))
              : disk_.remove(folder / name));
    }
    TRY(disk_.sync_directory(folder));
    return setup_.format(disk_, id_);
  };
  const Result<> replaced = replace();
  INVARIANT(replaced.has_value(), "{}", replaced.error().message);
}

void Machine::set_clock_wrong(Milliseconds error) {
  world_.story.tell("the clock of node {} is off by {} ms", id_, error.count());
  clock_error_ = error;
  if (process_) process_->loop.set_wall_clock_error(error);
}

void Machine::on_halt(const Error& error) {
  world_.story.tell("node {} halts: {}", id_, error.message);
  const bool planned = error.is_damage ? has_flipped_ : error.message.starts_with("the disk ");
  const bool refused = world_.story.has_two_histories() &&
                       error.message.find("keep this directory") != std::string::npos;
  world_.story.require(planned || refused, "node {} halted: {}", id_, error.message);
  if (world_.scheduler.one_in(2)) mend_disk();
  exit(std::exchange(crash_takes_power_, false));
}

// The process cannot be destroyed under its own feet.
void Machine::exit(bool with_power) {
  process_->stall_until(never);
  world_.scheduler.after(0s, [this, with_power, life = life_] {
    if (life == life_) with_power ? lose_power() : kill();
  });
}

void Machine::pause(Duration span) {
  if (!process_) return;
  world_.story.tell("node {} pauses for {} ms", id_, to_millis(span));
  process_->stall_until(world_.scheduler.now() + span);
}

void Machine::stall_disk(Duration span) {
  if (!process_) return;
  world_.story.tell("the disk of node {} stalls for {} ms", id_, to_millis(span));
  process_->disk.stall_until(world_.scheduler.now() + span);
}

void Machine::stall_controller(Duration span) {
  if (!process_) return;
  world_.story.tell("the controller thread of node {} stalls for {} ms", id_, to_millis(span));
  process_->controller.stall_until(world_.scheduler.now() + span);
}

void Machine::stall_snapshots(Duration span) {
  if (!process_) return;
  world_.story.tell("the snapshot thread of node {} stalls for {} ms", id_, to_millis(span));
  process_->background.stall_until(world_.scheduler.now() + span);
}

void Machine::upgrade_kraft() {
  if (!process_) return;
  process_->loop.post([this] { process_->node->ask(raft::UpgradeKRaft(), [](const auto&) {}); });
}

}  // namespace keelson::sim
