#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "raft/detours.h"
#include "raft/effects.h"
#include "raft/links.h"
#include "raft/log_outline.h"
#include "raft/roles.h"
#include "raft/settings.h"
#include "raft/succession.h"
#include "raft/sync_progress.h"
#include "raft/voter_history.h"

namespace keelson::raft {

// One replica's part in KRaft (KIP-595). It only decides: each input returns what must be written
// and sent, and the time is handed in, so the server and the simulator run the same code.
class Quorum {
 public:
  // What the disk held at start-up. All of it must be synced.
  struct Stored {
    ElectionState election;
    LogOutline log;
    VoterHistory voters;
    Offset committed;  // As far as is known; the log reaches at least this far.
    bool repairing = false;
    bool rejoining = false;
    Landmarks landmarks;
  };

  Quorum(Settings settings, Stored stored, Random random, Instant now);

  // The first input should be a Tick. `wall_time` only stamps batches and descriptions.
  [[nodiscard]] Effects step(Input input, Instant now, Timestamp wall_time);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Epoch epoch() const { return election_.epoch; }
  [[nodiscard]] const LogOutline& log() const { return log_; }
  [[nodiscard]] const VoterHistory& history() const { return history_; }
  [[nodiscard]] const VoterSet& voters() const { return history_.voters(); }
  // Everything below this is committed. It never falls, whoever leads.
  [[nodiscard]] Offset committed() const { return committed_; }
  // The first that this process had from a leader. A node that has replayed up to it has caught up.
  [[nodiscard]] std::optional<Offset> first_high_watermark() const { return first_high_watermark_; }
  // How far a leader has said that the log is committed, whether or not we have that much.
  [[nodiscard]] Offset reported_high_watermark() const { return std::max(reported_, committed_); }
  [[nodiscard]] std::optional<ReplicaKey> voted_for() const { return election_.voted_for; }
  [[nodiscard]] bool is_voter() const { return voters().contains(settings_.self); }
  // As Kafka's metrics name it.
  [[nodiscard]] std::string_view role_name() const;
  // The leader, perhaps ourselves, unless we have reason to think that it is gone.
  [[nodiscard]] std::optional<NodeId> leader() const;
  // Where to call it, which need not be what it advertises.
  [[nodiscard]] std::optional<Address> leader_address() const;
  [[nodiscard]] std::optional<Tenure> tenure() const;
  // Damage has taken records that it may have acknowledged, so it neither votes nor stands.
  [[nodiscard]] bool repairing() const { return repairing_; }
  // The same, because its disk is newer than the cluster.
  [[nodiscard]] bool rejoining() const { return rejoining_; }
  // While it rejoins: the voters that have not answered, if they are too many to go on without.
  [[nodiscard]] std::vector<NodeId> voters_awaited() const;
  // On a leader: the nodes that have proved that it lacks committed records, and still fetch.
  [[nodiscard]] std::vector<NodeId> nodes_ahead() const;
  // After ShutDown: the leadership, if we had it, has been handed over.
  [[nodiscard]] bool stopped() const { return stopping_ && stopping_->done; }

 private:
  struct HeldVote {
    RequestId id;
    Vote vote;
    Instant deadline;
  };
  struct HeldFetch {
    RequestId id;
    Fetch fetch;
  };
  // What the answer to a held fetch depends on.
  struct Outlook {
    Epoch epoch;
    std::optional<NodeId> leader;
    Offset end;
    Offset committed;
    bool stopped = false;
    bool operator==(const Outlook&) const = default;
  };
  // A request that changes the voters, and is still to be answered.
  struct VoterChange {
    struct Joining {
      AddVoter request;
      std::optional<SupportedVersions> versions;
      bool answers = false;  // It is the node at that address.
    };
    struct Leaving {
      NodeId id;
      Instant asked_at;
    };
    RequestId id;
    Epoch epoch;
    Instant deadline;
    // Either is set until the new set is appended.
    std::optional<Joining> joining;
    std::optional<Leaving> leaving;
  };
  struct Stopping {
    Instant drain_until;
    std::optional<Instant> wait_until;  // For a successor, once we have resigned.
    bool done = false;
  };

  // quorum.cpp: inputs, and what every role does with them.
  void on(input::Tick) {}
  void on(const input::Asked& asked);
  void on(const input::Answered& answered);
  void on(input::Introduced introduced);
  void on(input::Synced synced) { syncs_.finish(synced.writes); }
  void on(input::SnapshotTaken taken) { log_.add_snapshot(taken.id); }
  void on(input::Trimmed trimmed);
  void on(input::ShutDown);
  void resume();
  void advance();
  void learn(Epoch epoch, std::optional<NodeId> leader, const Endpoints& endpoints);
  [[nodiscard]] bool due(Instant when);
  [[nodiscard]] Reply reply(ErrorCode error, std::optional<NodeId> to) const;
  void answer(RequestId id, Reply reply) { out_.answers.push_back({id, std::move(reply)}); }
  [[nodiscard]] Endpoints leader_endpoints() const;
  [[nodiscard]] bool promise_unwritten() const;
  void issue_election_state();
  void issue(Write write);
  void append(const RecordBatch& batch);

  // calling.cpp
  bool call(Link link, const Endpoints& endpoints, Request request);
  [[nodiscard]] std::optional<Address> usual_address(Link link, const Endpoints& named) const;
  [[nodiscard]] std::vector<Address> addresses_of(NodeId peer, const Address& usual) const;
  [[nodiscard]] bool may_detour(Link link, const Request& request) const;
  [[nodiscard]] static bool missed_peer(Link link, const Links::Sent& sent,
                                        const LinkResult<Reply>& outcome);
  bool take_detour(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome);

  // election.cpp. Each act() does what its role has due, and returns whether the role changed.
  bool act(Unattached& unattached);
  bool act(Prospective& prospective);
  bool act(Candidate& candidate);
  [[nodiscard]] std::optional<NodeId> absent_voter() const;
  [[nodiscard]] bool should_stand(Instant when);
  [[nodiscard]] Instant* next_stand();
  void stand();
  void withdraw(Instant stand_at);
  void canvass(Ballot& ballot, bool pre_vote);
  void count_vote(NodeId voter, const Vote& asked, const LinkResult<Reply>& outcome);
  [[nodiscard]] bool surely_leaderless() const;
  [[nodiscard]] bool could_vote_for(const Vote& vote) const;
  void become_unattached(Epoch epoch);
  void become_candidate();
  void note_vacancy(Vacancy::Cause cause, Instant since);
  [[nodiscard]] std::string fill_vacancy(NodeId winner);
  void serve(RequestId id, const Vote& vote);
  void serve_pre_vote(RequestId id, const Vote& vote, bool may_hold);
  void make_way(const Vote& rival, bool granted);
  void answer_vote(RequestId id, const Vote& vote, bool granted);
  void release_held_votes(bool leader_answered);

  // following.cpp
  [[nodiscard]] const Follower* following() const;
  [[nodiscard]] Follower* following();
  void follow(NodeId leader, Endpoints endpoints);
  bool act(Follower& follower);
  void watch(Follower& follower);
  void suspect(Follower& follower, Suspicion suspicion,
               const std::vector<ReplicaKey>& successors = {});
  [[nodiscard]] ErrorCode check_claim(Epoch epoch, NodeId leader) const;
  void serve(RequestId id, const BeginEpoch& begin);
  void serve(RequestId id, const EndEpoch& end);
  void on(input::Receiving receiving);
  bool on_fetch_outcome(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome);
  Follower& hear_from_leader(Instant asked_at);

  // fetching.cpp
  [[nodiscard]] Fetch next_fetch() const;
  [[nodiscard]] bool may_fetch(Link link);
  void fetch_from(Follower& follower);
  void search_for_leader();
  [[nodiscard]] Result<> take(const Fetch& asked, const Reply& reply, Follower& follower);
  [[nodiscard]] Result<> take(const FetchSnapshot& asked, const Reply& reply, Follower& follower);
  [[nodiscard]] Result<> truncate(const Diverged& divergence);
  void on(input::Downloaded downloaded);

  // comparing.cpp
  [[nodiscard]] Fetch fetch_of(const Landmark& landmark) const;
  [[nodiscard]] Result<> compare_and_take(const Links::Sent& sent, const Reply& reply,
                                          Follower& follower);
  [[nodiscard]] Result<> go_on_comparing(Instant asked_at, const Reply& reply, Follower& follower);
  void trust_history(Instant asked_at, Follower& follower);

  // rejoining.cpp
  void meet_history(NodeId witness);
  [[nodiscard]] bool awaits_other_voters(const Prospective& prospective);
  void note_answer(Link link, const Links::Sent& sent, const Reply& reply);
  void ask_for_epochs();
  [[nodiscard]] std::optional<ReplicaKey> fetcher() const;
  [[nodiscard]] bool is_from_only_peer(const Vote& vote) const;

  // repairing.cpp
  [[nodiscard]] bool may_lack_records() const { return repairing_ || rejoining_; }
  [[nodiscard]] LogEnd beyond_any_log() const;
  void take_repair_target(const Reply& reply, Follower& follower) const;
  void finish_repair_if_due(const Follower& follower);
  void give_up_repair_if_due();

  // amnesia.cpp
  [[nodiscard]] bool proves_loss(const Fetch& fetch) const;
  [[nodiscard]] bool is_ahead(const Fetch& fetch);
  [[nodiscard]] Reply refuse(const Fetch& fetch, ErrorCode error) const;
  void on_refused(Follower& follower, std::string_view fault);

  // leading.cpp
  void become_leader(const std::vector<NodeId>& granting);
  void append_control(Leader& leader, const std::vector<ControlRecord>& records);
  void on(const input::Proposal& proposal);
  [[nodiscard]] std::optional<Offset> high_watermark() const;
  void commit(const Leader& leader);
  bool act(Leader& leader);
  void announce(Leader& leader);
  void on(const input::Resign& order);
  void resign(std::vector<ReplicaKey> successors, std::string_view cause);
  bool act(Resigned& resigned);
  void check_stopped();

  // serving.cpp
  [[nodiscard]] ErrorCode check_leader(Epoch asked_in) const;
  void note_fetch(const std::optional<ReplicaKey>& replica, std::optional<Offset> end);
  void serve(RequestId id, const Fetch& fetch);
  void serve(RequestId id, const FetchSnapshot& fetch);
  void serve(RequestId id, Describe);
  [[nodiscard]] bool try_answer(RequestId id, const Fetch& fetch, bool may_hold);
  void release_held_fetches();

  // membership.cpp
  void serve(RequestId id, const AddVoter& add);
  void serve(RequestId id, const RemoveVoter& remove);
  void serve(RequestId id, const UpdateVoter& update);
  void serve(RequestId id, const UpgradeKRaft& upgrade);
  void serve(RequestId id, AskVersions) { answer(id, {.body = supported_kraft_versions}); }
  void conclude(RequestId id, const ApiResult<>& outcome);
  [[nodiscard]] ApiResult<> check_ready_for_change() const;
  [[nodiscard]] ApiResult<> check_dynamic() const;
  [[nodiscard]] ErrorCode check_update(const Voter& voter) const;
  void append_voters(const VoterSet& voters);
  void on_joiner_checked(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome);
  void admit(const Leader& leader, const VoterChange::Joining& joining);
  void dismiss(const Leader& leader, VoterChange::Leaving leaving);
  void advance_change();
  void finish_change(const ApiResult<>& outcome);
  [[nodiscard]] Voter own_entry() const;
  [[nodiscard]] std::optional<Request> membership_request(const Follower& follower) const;
  void keep_membership_current(Follower& follower);

  // moving.cpp
  [[nodiscard]] Voter at_known_address(Voter entry) const;
  [[nodiscard]] bool has_moved(const Voter& entry) const;
  void check_address(const Voter& entry);
  [[nodiscard]] Result<> judge_address(Link link, const Address& address,
                                       const LinkResult<Reply>& outcome) const;
  void on_address_checked(Link link, const Links::Sent& sent, const LinkResult<Reply>& outcome);
  static void request_move(Leader& leader, const Voter& entry);
  void advance_moves(Leader& leader);
  void store_entry(const Voter& entry);

  Settings settings_;
  ElectionState election_;
  ElectionState persisted_;  // The last that we asked to have written.
  Role role_;
  LogOutline log_;
  VoterHistory history_;
  Landmarks landmarks_;
  Instant same_history_until_;  // A leader that is asked before this needs no comparison.
  bool repairing_;
  bool rejoining_;
  // A voter with no record, no vote and no sign of either elsewhere. It stores no epoch, so that it
  // is blank after a restart too.
  bool blank_;
  std::set<NodeId> heard_from_;  // While rejoining.
  SyncProgress syncs_;
  Offset committed_;
  std::optional<Offset> first_high_watermark_;
  Offset reported_;
  std::optional<Vacancy> vacancy_;

  Links links_;
  Detours detours_;
  Succession succession_;
  Patience patience_;
  Instant last_leader_contact_;
  std::set<NodeId> native_peers_;
  std::optional<Link> judged_silent_;  // If the fetch on it is answered, we were too hasty.

  std::vector<HeldVote> held_votes_;
  std::multimap<Instant, HeldFetch> held_fetches_;
  Outlook held_outlook_;
  std::optional<VoterChange> change_;
  std::optional<Stopping> stopping_;

  // The step that is under way.
  Instant now_;
  Timestamp wall_time_;
  Effects out_;
  Instant expected_wake_ = never;
};

}  // namespace keelson::raft
