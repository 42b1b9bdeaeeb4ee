#include "sim/machine.h"

#include <algorithm>

#include "api/dispatch.h"
#include "base/invariant.h"
#include "sim/peer_network.h"
#include "sim/thread.h"
#include "storage/file_names.h"

namespace keelson::sim {
namespace {

std::optional<RecordBatch> find_batch(ByteView segment, Offset base) {
  while (const auto header = BatchHeader::read(segment)) {
    const std::optional<std::size_t> size = header->batch_size();
    if (!size || *size > segment.size()) break;
    if (header->base_offset == base) {
      const auto batch =
          RecordBatch::parse(SharedBytes(Bytes(segment.begin(), segment.begin() + *size)));
      return batch ? std::optional(*batch) : std::nullopt;
    }
    segment = segment.subspan(*size);
  }
  return {};
}

}  // namespace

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
  world_.story.set_speaker(process_->name);
  auto opened = node::Node::open(
      {process_->loop, process_->controller, process_->disk, process_->background, disk_,
       process_->peers, [this](const Error& error) { on_halt(error); }},
      setup_.config_of(id_), Setup::identity_of(id_), Random(world_.scheduler.random()()));
  if (!opened) return on_halt(opened.error());
  process_->node = *std::move(opened);
  world_.network.listen(id_, std::bind_front(&Machine::serve, this));
}

void Machine::serve(Bytes request, Callback<Result<Bytes>> respond) {
  process_->loop.post([this, request = std::move(request), respond = std::move(respond)]() mutable {
    api::dispatch(*process_->node, {listener_name, {}}, request, std::move(respond));
  });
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
  disk_.lose_power(world_.scheduler.random());
}

void Machine::crash_after(int changes, bool with_power) {
  world_.story.tell("node {} will crash after {} changes to its disk", id_, changes);
  crash_takes_power_ = with_power;
  disk_.fail_after(changes);
}

void Machine::cancel_crash() { disk_.fail_after(std::nullopt); }

void Machine::on_halt(const Error& error) {
  world_.story.tell("node {} halts: {}", id_, error.message);
  const bool planned =
      crash_takes_power_ && error.message.find("disk has failed") != std::string::npos;
  world_.story.require(planned, "node {} halted: {}", id_, error.message);
  cancel_crash();
  exit(std::exchange(crash_takes_power_, std::nullopt).value_or(false));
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

void Machine::upgrade_kraft() {
  if (!process_) return;
  process_->loop.post([this] { process_->node->ask(raft::UpgradeKRaft(), [](const auto&) {}); });
}

bool Machine::has_durably(const RecordBatch& batch) const {
  if (const auto copy = durable_batch(batch.base_offset()); copy && copy->bytes() == batch.bytes())
    return true;
  return std::ranges::any_of(disk_.durable_files(), [&](const auto& file) {
    const auto id = storage::parse_snapshot_name(file.path.substr(file.path.rfind('/') + 1));
    return id && id->offset >= batch.end_offset();
  });
}

std::optional<RecordBatch> Machine::durable_batch(Offset base) const {
  const std::string highest = storage::segment_name(base);
  const auto files = disk_.durable_files();
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    const std::string_view name = file->path.substr(file->path.rfind('/') + 1);
    if (name.ends_with(".log") && name <= highest) return find_batch(file->contents, base);
  }
  return {};
}

}  // namespace keelson::sim
