#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/metadata.h"
#include "config/node_config.h"
#include "node/broker_watch.h"
#include "node/commit_feed.h"
#include "node/commit_marker.h"
#include "node/environment.h"
#include "node/periodic_work.h"
#include "node/replica.h"
#include "node/self_registration.h"
#include "node/snapshotter.h"
#include "node/state_machine.h"
#include "node/watchdog.h"

namespace keelson::node {

// One replica of the metadata log, assembled: a controller, or the observer that feeds a broker.
// It does not know whether its environment is real or simulated.
// Use it on the loop; its callbacks run there too.
class Node {
 public:
  // Checks the directory and starts the node. It blocks on the disk, so call it before the loop
  // runs.
  static Result<std::unique_ptr<Node>> open(Environment environment, config::NodeConfig config,
                                            Identity identity, Random random);

  [[nodiscard]] const config::NodeConfig& config() const { return config_; }
  [[nodiscard]] const std::string& cluster_id() const { return identity_.cluster_id; }
  [[nodiscard]] Uuid incarnation() const { return incarnation_; }
  [[nodiscard]] const Clock& clock() const { return environment_.loop; }
  [[nodiscard]] const raft::Quorum& quorum() const { return replica_.quorum(); }
  [[nodiscard]] const Applied& applied() const { return applied_; }
  [[nodiscard]] const Stats& stats() const { return replica_.stats(); }
  // Committed, and outside any metadata transaction.
  [[nodiscard]] const metadata::Image& image() const { return applied_.timeline.stable(); }
  // Whether the image is as new as a leader has told this process that it should be.
  [[nodiscard]] bool has_caught_up() const;
  // Until this holds, scram_credentials() are those that it had on disk.
  [[nodiscard]] bool has_current_credentials() const;
  [[nodiscard]] const metadata::ScramCredentials& scram_credentials() const;

  void ask(raft::Request request, Callback<raft::Reply> done) {
    replica_.ask(std::move(request), std::move(done));
  }
  void introduce(raft::input::Introduced peer) { replica_.step(peer); }
  void submit(OperationPtr operation);

  // From now on, tells `subscriber` whenever the image or the leader changes, once caught up.
  void subscribe(Callback<broker::Metadata> subscriber) { subscriber_ = std::move(subscriber); }
  [[nodiscard]] BrokerWatch& broker_watch() { return broker_watch_; }

  // Gives `done` the result of `look(image)`, which runs off the loop since it may take long.
  template <class Look, class Done>
  void read(Look look, Done done) {
    environment_.controller.post(
        [this, image = image(), look = std::move(look), done = std::move(done)]() mutable {
          controller_watchdog_.note_progress();
          environment_.loop.post(
              [seen = look(image), done = std::move(done)]() mutable { done(std::move(seen)); });
        });
  }

  // Hands over the leadership, and goes on as a follower.
  void step_down();
  // Hands over the leadership, if it has it. `done` runs once every answer has been given.
  void shut_down(Task done);

 private:
  struct Recovered {
    raft::Quorum::Stored stored;
    storage::Log log;
    std::vector<MetadataRecord> bootstrap;
    metadata::ScramCredentials credentials;
  };

  Node(Environment environment, config::NodeConfig config, Identity identity, Random random,
       Recovered recovered);

  void post_submitted();
  void on_quorum_change();
  void on_output(StateMachine::Output output);
  void publish();
  void propose(raft::input::Proposal proposal);
  void accuse(NodeId broker, BrokerEpoch epoch);
  [[nodiscard]] Task resign_because(std::string cause);

  const Environment environment_;
  const config::NodeConfig config_;
  const Identity identity_;
  const Uuid incarnation_;
  const metadata::ScramCredentials stored_credentials_;

  Replica replica_;
  StateMachine machine_;  // The controller thread's.
  CommitFeed feed_;
  CommitMarker commit_marker_;
  Applied applied_;
  std::optional<raft::Tenure> tenure_;
  std::vector<NodeId> nodes_ahead_;

  std::vector<OperationPtr> submitted_;  // In this turn of the loop.
  std::vector<raft::input::Proposal> lingering_;
  std::unique_ptr<Alarm> linger_alarm_;

  PeriodicWork periodic_work_;
  BrokerWatch broker_watch_;
  SelfRegistration registration_;
  Snapshotter snapshotter_;
  Watchdog disk_watchdog_;
  Watchdog controller_watchdog_;
  Callback<broker::Metadata> subscriber_;
  std::vector<Uuid> removed_topics_;  // Still to be published.
  std::tuple<Offset, Epoch, std::optional<NodeId>> published_;
  Task on_stopped_;
};

}  // namespace keelson::node
