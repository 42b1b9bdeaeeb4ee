#include "node/node.h"

#include "base/log.h"
#include "controller/fast_fencing.h"
#include "node/repair.h"
#include "node/startup.h"
#include "node/stored_credentials.h"
#include "storage/file_names.h"
#include "storage/markers.h"

namespace keelson::node {

Result<std::unique_ptr<Node>> Node::open(Environment environment, config::NodeConfig config,
                                         Identity identity, Random random) {
  storage::Disk& disk = environment.disk;
  const storage::Survey found =
      TRY(survey_and_repair(disk, storage::partition_directory(identity.metadata_dir), config));
  auto bootstrap = config.roles.controller ? TRY(read_bootstrap_records(disk, found))
                                           : std::vector<MetadataRecord>();
  auto credentials = config.serves_scram ? TRY(read_stored_credentials(disk, found, bootstrap))
                                         : metadata::ScramCredentials();
  raft::Quorum::Stored stored = stored_quorum(found, config);
  TRY(check_reachable(stored.voters.voters(), config));

  // Nothing that is sound has changed on disk up to here.
  const storage::Log::Limits limits = log_limits(config.metadata_log);
  Recovered recovered{std::move(stored), TRY(storage::Log::open(disk, found, limits)),
                      std::move(bootstrap), std::move(credentials)};
  if (!found.committed) TRY(storage::move_commit_marker(disk, found.directory, {}));
  return std::unique_ptr<Node>(new Node(std::move(environment), std::move(config),
                                        std::move(identity), random, std::move(recovered)));
}

Node::Node(Environment environment, config::NodeConfig config, Identity identity, Random random,
           Recovered recovered)
    : environment_(std::move(environment)),
      config_(std::move(config)),
      identity_(std::move(identity)),
      incarnation_(Uuid::random(random)),
      stored_credentials_(std::move(recovered.credentials)),
      replica_(environment_, identity_.cluster_id,
               raft::Quorum(quorum_settings(config_, identity_.directory_id),
                            std::move(recovered.stored), Random(random()), environment_.loop.now()),
               Store(environment_.disk, storage::partition_directory(identity_.metadata_dir),
                     std::move(recovered.log)),
               [this] { on_quorum_change(); }),
      machine_(
          environment_, config_, identity_.cluster_id, std::move(recovered.bootstrap),
          Random(random()), [this](StateMachine::Output output) { on_output(std::move(output)); },
          [this] { controller_watchdog_.note_progress(); }),
      feed_(environment_.controller, replica_, machine_),
      commit_marker_(environment_.loop, replica_.disk(), replica_.quorum().committed()),
      linger_alarm_(environment_.loop.make_alarm([this] {
        for (raft::input::Proposal& proposal : std::exchange(lingering_, {}))
          replica_.step(std::move(proposal));
      })),
      periodic_work_(environment_.loop, config_,
                     [this](OperationPtr task) { submit(std::move(task)); }),
      broker_watch_(environment_.loop, environment_.network,
                    config_.controller.broker_session_timeout,
                    std::bind_front(&Node::accuse, this)),
      registration_(environment_, config_, incarnation_, replica_.quorum(), applied_.timeline,
                    [this](OperationPtr operation) { submit(std::move(operation)); }),
      snapshotter_(environment_, config_.metadata_log,
                   storage::partition_directory(identity_.metadata_dir), replica_, applied_),
      disk_watchdog_(environment_.loop, environment_.disk_thread, config_.quorum.fetch_timeout,
                     resign_because("its disk has stalled")),
      controller_watchdog_(environment_.loop, environment_.controller, config_.quorum.fetch_timeout,
                           resign_because("its controller thread has stalled")) {
  environment_.loop.post([this] { replica_.step(raft::input::Tick()); });
}

bool Node::has_caught_up() const {
  const std::optional<Offset> target = quorum().first_high_watermark();
  return target && applied_.end.offset >= *target;
}

bool Node::has_current_credentials() const {
  // The first leader commits its own record before the bootstrap records.
  return has_caught_up() && image().metadata_version();
}

const metadata::ScramCredentials& Node::scram_credentials() const {
  return has_current_credentials() ? image().scram_credentials : stored_credentials_;
}

Task Node::resign_because(std::string cause) {
  return [this, cause = std::move(cause)] { replica_.step(raft::input::Resign{cause}); };
}

void Node::submit(OperationPtr operation) {
  if (!tenure_) return operation->finish(tl::unexpected(not_controller()));
  ++replica_.stats().operations_started;
  // Waking the controller's thread costs more than a small write, so it is done once for a turn.
  if (submitted_.empty()) environment_.loop.post([this] { post_submitted(); });
  submitted_.push_back(std::move(operation));
}

void Node::post_submitted() {
  if (submitted_.empty()) return;
  environment_.controller.post([this, operations = std::exchange(submitted_, {})]() mutable {
    for (OperationPtr& operation : operations) machine_.submit(std::move(operation));
  });
}

void Node::accuse(NodeId broker, BrokerEpoch epoch) {
  submit(make_operation(
      {.arrived = environment_.loop.now()},
      [=](const controller::Context& context) {
        return controller::fence_on_evidence(context, broker, epoch);
      },
      [](const ApiResult<bool>& /*fenced*/) {}));
}

void Node::on_quorum_change() {
  // First, so that a write which committed in our last step as leader is acknowledged.
  feed_.advance();
  publish();

  if (std::vector<NodeId> ahead = quorum().nodes_ahead(); ahead != nodes_ahead_) {
    nodes_ahead_ = ahead;
    environment_.controller.post(
        [this, ahead = std::move(ahead)] { machine_.set_nodes_ahead(ahead); });
  }

  const std::optional<raft::Tenure> tenure = quorum().tenure();
  if (tenure != tenure_) {
    if (tenure.has_value() != tenure_.has_value()) {
      periodic_work_.restart(tenure.has_value());
      broker_watch_.set_leading(tenure.has_value());
    }
    tenure_ = tenure;
    post_submitted();
    environment_.controller.post(
        [this, tenure, kraft_version = quorum().history().kraft_version()] {
          machine_.lead(tenure, kraft_version);
        });
  }

  // The round trip lets the controller's thread give its last answers.
  if (on_stopped_ && quorum().stopped() && replica_.settled()) {
    environment_.controller.post([this, done = std::exchange(on_stopped_, nullptr)]() mutable {
      environment_.loop.post(std::move(done));
    });
  }
}

void Node::on_output(StateMachine::Output output) {
  if (output.proposal) propose(*std::move(output.proposal));
  if (output.applied) {
    applied_ = *std::move(output.applied);
    if (subscriber_) std::ranges::copy(output.removed_topics, std::back_inserter(removed_topics_));
    feed_.on_applied();
    commit_marker_.on_committed(applied_.end);
    if (config_.roles.controller) {
      registration_.check();
      if (config_.controller.fast_fencing) broker_watch_.follow(image().brokers);
    }
    publish();
    snapshotter_.take_if_due();
  }
  for (auto& [operation, outcome] : output.finished) {
    if (!outcome && outcome.error().code == ErrorCode::request_timed_out) {
      ++replica_.stats().operations_timed_out;
    }
    operation->finish(std::move(outcome));
  }
}

void Node::publish() {
  if (!subscriber_ || !has_current_credentials()) return;
  const std::tuple latest(applied_.end.offset, quorum().epoch(), quorum().leader());
  if (std::exchange(published_, latest) == latest) return;
  subscriber_({.image = image(),
               .removed_topics = std::exchange(removed_topics_, {}),
               .end = applied_.end,
               .quorum_epoch = quorum().epoch(),
               .controller = quorum().leader_address(),
               .voters = quorum().voters().size(),
               .kraft_version = quorum().history().kraft_version()});
}

void Node::propose(raft::input::Proposal proposal) {
  const Duration linger = config_.quorum.append_linger;
  if (linger == 0ms) return replica_.step(std::move(proposal));
  if (lingering_.empty()) linger_alarm_->set(environment_.loop.now() + linger);
  lingering_.push_back(std::move(proposal));
}

void Node::step_down() {
  if (!tenure_) return log::info("There is nothing to hand over: this node does not lead");
  if (quorum().voters().size() == 1) return log::info("There is no other voter to hand over to");
  replica_.step(raft::input::Resign{"an operator asked it to"});
}

void Node::shut_down(Task done) {
  on_stopped_ = std::move(done);
  replica_.step(raft::input::ShutDown());
}

}  // namespace keelson::node
