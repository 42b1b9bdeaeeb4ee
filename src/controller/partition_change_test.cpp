#include "controller/partition_change.h"

#include <gtest/gtest.h>

#include "controller/alter_partition.h"
#include "controller/directories.h"
#include "controller/elections.h"
#include "controller/testing/test_controller.h"
#include "metadata/directory.h"
#include "metadata/write_image.h"

namespace keelson::controller {
namespace {

using metadata::contains;
using metadata::LeaderRecovery;
using metadata::Partition;
using testing::nodes;

// Four brokers, and a topic whose one partition is on the first three and needs two in sync.
class Cluster : public testing::TestController {
 public:
  explicit Cluster(MetadataVersion version = MetadataVersion::latest) : TestController(version) {
    add_brokers({1, 2, 3, 4});
    topic_id = add_topic("t", {nodes({1, 2, 3})});
    set_topic_config("t", "min.insync.replicas", "2");
  }

  [[nodiscard]] Partition state() const { return partition("t"); }

  // Leaves the broker registered but fenced.
  void restart(int id, bool cleanly, std::vector<Uuid> more_directories = {}) {
    BrokerRegistrationRequest request = registration(id);
    if (cleanly) request.previous_broker_epoch = broker(id).broker_epoch;
    request.log_dirs.insert(request.log_dirs.end(), more_directories.begin(),
                            more_directories.end());
    sessions = {};
    EXPECT_EQ(submit(request).error_code, ErrorCode::none);
  }

  [[nodiscard]] AlterPartitionRequest proposal(const NodeIds& isr) const {
    AlterPartitionRequest::Partition change{.leader_epoch = state().leader_epoch,
                                            .partition_epoch = state().partition_epoch};
    for (const NodeId id : isr)
      change.new_isr_with_epochs.push_back({id, broker(id.value).broker_epoch});
    const NodeId leader = state().leader.value();
    return {leader, broker(leader.value).broker_epoch, {{topic_id, {change}}}};
  }
  ErrorCode alter(const AlterPartitionRequest& request) {
    return submit(request).topics.at(0).partitions.at(0).error_code;
  }

  ErrorCode elect(std::int8_t type, std::string topic = "t", int index = 0) {
    const ElectLeadersRequest request{type, {{{std::move(topic), {index}}}}};
    return submit(request).replica_election_results.at(0).partition_result.at(0).error_code;
  }

  ErrorCode assign(int id, Uuid directory, int index = 0) {
    const AssignReplicasToDirsRequest request{
        NodeId(id), broker(id).broker_epoch, {{directory, {{topic_id, {{index}}}}}}};
    return submit(request).directories.at(0).topics.at(0).partitions.at(0).error_code;
  }

  void begin_reassignment(const NodeIds& replicas, const NodeIds& adding, const NodeIds& removing) {
    Partition target = state();
    target.directories.clear();
    for (const NodeId id : replicas) {
      target.directories.push_back(image().directory_for_new_replica(id));
    }
    target.replicas = replicas;
    target.adding_replicas = adding;
    target.removing_replicas = removing;
    const Context current = context();
    append({PartitionChanger(current, *image().topics.find(topic_id))
                .change(0, state(), target)
                .value()});
  }

  Uuid topic_id;
};

class Partitions : public ::testing::Test, public Cluster {};

TEST_F(Partitions, AChangeHoldsOnlyWhatDiffers) {
  fence(2);
  EXPECT_EQ(written.front(), MetadataRecord(PartitionChangeRecord{0, topic_id, nodes({1, 3})}));
}

TEST(OldPartitions, AShrinkingIsrBumpsTheLeaderEpochOnlyBeforeVersion12) {
  for (const int level : {11, 12}) {
    Cluster cluster(static_cast<MetadataVersion>(level));
    cluster.fence(2);
    EXPECT_EQ(cluster.state().leader_epoch, Epoch(level == 11 ? 1 : 0));
  }
}

TEST(OldPartitions, WithoutAnElrTheLastMemberStaysInTheIsr) {
  Cluster cluster(MetadataVersion{25});
  for (const int id : {1, 2, 3}) cluster.fence(id);
  EXPECT_EQ(cluster.state().isr, nodes({3}));
  cluster.unfence(2);
  EXPECT_EQ(cluster.state().leader, std::nullopt);
  cluster.restart(3, false);
  cluster.unfence(3);
  EXPECT_EQ(cluster.state().leader, NodeId(3));
  EXPECT_EQ(cluster.state().leader_recovery, LeaderRecovery::recovered);
}

TEST_F(Partitions, ReplicasThatLeaveBelowTheMinimumStayEligible) {
  for (const int id : {1, 2, 3}) fence(id);
  EXPECT_EQ(state().isr, nodes({}));
  EXPECT_EQ(state().elr, nodes({2, 3}));
  EXPECT_EQ(state().last_known_elr, nodes({3}));
  unfence(1);
  EXPECT_EQ(state().leader, std::nullopt);

  restart(2, true);
  unfence(2);
  EXPECT_EQ(state().leader, NodeId(2));
  EXPECT_EQ(state().isr, nodes({2}));
  EXPECT_EQ(state().elr, nodes({3}));
  EXPECT_EQ(state().last_known_elr, nodes({}));
  EXPECT_EQ(state().leader_recovery, LeaderRecovery::recovered);
  EXPECT_EQ(alter(proposal(nodes({2, 1}))), ErrorCode::none);
  EXPECT_EQ(state().elr, nodes({}));
}

TEST_F(Partitions, TheLastLeaderReturnsOnceEveryEligibleReplicaHasCrashed) {
  for (const int id : {1, 2, 3}) fence(id);
  restart(3, false);
  unfence(3);
  EXPECT_EQ(state().elr, nodes({2}));
  EXPECT_EQ(state().leader, std::nullopt);
  restart(2, false);
  EXPECT_EQ(state().leader, NodeId(3));
  EXPECT_EQ(state().leader_recovery, LeaderRecovery::recovering);
  EXPECT_EQ(alter(proposal(nodes({3}))), ErrorCode::none);
  EXPECT_EQ(state().leader_recovery, LeaderRecovery::recovered);
}

TEST_F(Partitions, ALoneReplicaThatCrashesBeforeItIsFencedLeadsAgain) {
  add_topic("lone", {nodes({4})});
  restart(4, false);
  EXPECT_EQ(partition("lone").elr, nodes({}));
  EXPECT_EQ(partition("lone").last_known_elr, nodes({4}));
  unfence(4);
  EXPECT_EQ(partition("lone").leader, NodeId(4));
  EXPECT_EQ(partition("lone").leader_recovery, LeaderRecovery::recovering);
}

TEST_F(Partitions, UncleanElectionsNeedTheSettingOrAnOperator) {
  EXPECT_EQ(elect(1), ErrorCode::election_not_needed);
  for (const int id : {1, 2, 3}) fence(id);
  EXPECT_EQ(elect(1), ErrorCode::eligible_leaders_not_available);
  unfence(1);
  commit(elect_unclean_leaders(context()));
  EXPECT_TRUE(written.empty());

  const metadata::Timeline leaderless = timeline;
  EXPECT_EQ(elect(1), ErrorCode::none);
  const Partition elected = state();
  EXPECT_EQ(elected.isr, nodes({1}));
  EXPECT_EQ(elected.elr, nodes({}));
  EXPECT_EQ(elected.leader_recovery, LeaderRecovery::recovering);

  timeline = leaderless;
  set_topic_config("t", "unclean.leader.election.enable", "true");
  EXPECT_EQ(elect(0), ErrorCode::preferred_leader_not_available);
  commit(elect_unclean_leaders(context()));
  EXPECT_EQ(state(), elected);
}

TEST_F(Partitions, ThePreferredLeaderReturnsOnceInSync) {
  EXPECT_EQ(elect(0), ErrorCode::election_not_needed);
  EXPECT_EQ(elect(0, "unknown"), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(elect(0, "t", 1), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(elect(2), ErrorCode::invalid_request);
  fence(1);
  unfence(1);
  EXPECT_EQ(elect(0), ErrorCode::preferred_leader_not_available);
  alter(proposal(nodes({2, 3, 1})));
  const ElectLeadersRequest all{0, std::nullopt};
  EXPECT_EQ(submit(all).replica_election_results.at(0).partition_result.size(), 1);
  EXPECT_EQ(state().leader, NodeId(1));
  EXPECT_EQ(submit(all).replica_election_results.at(0).partition_result.size(), 0);
}

TEST_F(Partitions, BalancingGoesAThousandAtATime) {
  const Uuid id = add_topic("big", std::vector(1001, nodes({1, 2})));
  std::vector<MetadataRecord> moves;
  for (int index = 0; index < 1001; ++index) {
    moves.emplace_back(PartitionChangeRecord{index, id, std::nullopt, NodeId(2)});
  }
  append(moves);
  EXPECT_EQ(commit(elect_preferred_leaders(context())), MoreWork::yes);
  EXPECT_EQ(written.size(), 1000);
  EXPECT_EQ(commit(elect_preferred_leaders(context())), MoreWork::no);
  EXPECT_EQ(partition("big", 1000).leader, NodeId(1));
}

TEST_F(Partitions, BadIsrChangesAreRefused) {
  fence(3);
  const auto expect = [&](ErrorCode code, auto spoil) {
    AlterPartitionRequest request = proposal(nodes({1, 2}));
    spoil(request.topics[0].partitions[0]);
    EXPECT_EQ(alter(request), code);
    EXPECT_TRUE(written.empty());
  };
  using enum ErrorCode;
  expect(none, [](auto&) {});
  expect(unknown_topic_or_partition, [](auto& p) { p.partition_index = 1; });
  expect(not_controller, [](auto& p) { ++p.leader_epoch.value; });
  expect(not_controller, [](auto& p) { ++p.partition_epoch; });
  expect(fenced_leader_epoch, [](auto& p) { --p.leader_epoch.value; });
  expect(invalid_update_version, [](auto& p) { --p.partition_epoch; });
  expect(invalid_request, [](auto& p) { p.new_isr_with_epochs = {{NodeId(2)}}; });
  expect(invalid_request, [](auto& p) { p.new_isr_with_epochs.push_back({NodeId(2)}); });
  expect(invalid_request, [](auto& p) { p.new_isr_with_epochs.push_back({NodeId(4)}); });
  expect(invalid_request, [](auto& p) { p.leader_recovery_state = 1; });
  expect(invalid_request, [](auto& p) { p.leader_recovery_state = 7; });
  expect(ineligible_replica, [](auto& p) { p.new_isr_with_epochs.push_back({NodeId(3)}); });
  expect(ineligible_replica, [](auto& p) { ++p.new_isr_with_epochs[1].broker_epoch.value; });

  AlterPartitionRequest request = proposal(nodes({1}));
  request.broker_id = NodeId(2);
  EXPECT_EQ(submit(request).error_code, stale_broker_epoch);
  request.broker_epoch = broker(2).broker_epoch;
  EXPECT_EQ(alter(request), invalid_request);
  request.topics[0].topic_id = {1, 1};
  EXPECT_EQ(alter(request), unknown_topic_id);
}

TEST_F(Partitions, APartitionNamedTwiceChangesOnce) {
  AlterPartitionRequest request = proposal({});
  request.topics[0].partitions[0].new_isr = nodes({1, 3});
  request.topics.push_back(request.topics[0]);
  const AlterPartitionResponse response = submit(request, 2);
  EXPECT_EQ(response.topics[0].partitions[0],
            (AlterPartitionResponse::Partition{0, ErrorCode::none, NodeId(1), Epoch(0),
                                               nodes({1, 3}), 0, 1}));
  EXPECT_EQ(response.topics[1].partitions[0].error_code, ErrorCode::invalid_update_version);
  EXPECT_EQ(written.size(), 1);
}

TEST_F(Partitions, AReassignmentCompletesWhenTheNewReplicaIsInSync) {
  begin_reassignment(nodes({4, 2, 3, 1}), nodes({4}), nodes({1}));
  EXPECT_TRUE(state().is_reassigning());
  EXPECT_EQ(alter(proposal(nodes({1, 2, 3, 4}))), ErrorCode::new_leader_elected);
  EXPECT_FALSE(state().is_reassigning());
  EXPECT_EQ(state().replicas, nodes({4, 2, 3}));
  EXPECT_EQ(state().isr, nodes({2, 3, 4}));
  EXPECT_EQ(state().leader, NodeId(4));
  EXPECT_EQ(state().directory_of(NodeId(3)), directory(3));
}

TEST_F(Partitions, AReplicaIsDroppedOnlyWhileAllThatStayAreInSync) {
  alter(proposal(nodes({1, 3})));
  begin_reassignment(nodes({1, 2, 3}), {}, nodes({3}));
  EXPECT_TRUE(state().is_reassigning());
  EXPECT_EQ(alter(proposal(nodes({1, 3, 2}))), ErrorCode::none);
  EXPECT_EQ(state().replicas, nodes({1, 2}));
  EXPECT_EQ(state().leader_epoch, Epoch(1));
}

TEST_F(Partitions, ARemovedReplicaStaysInTheElrUntilItCrashes) {
  begin_reassignment(nodes({1, 2, 3}), {}, nodes({2, 3}));
  EXPECT_EQ(state().replicas, nodes({1}));
  EXPECT_EQ(state().elr, nodes({2, 3}));
  fence(1);
  EXPECT_EQ(state().leader, std::nullopt);
  restart(2, false);
  EXPECT_EQ(state().elr, nodes({1, 3}));
}

TEST_F(Partitions, AnOfflineDirectoryTakesItsReplicasOutOfService) {
  restart(3, true, {directory(3, 1)});
  unfence(3);
  add_topic("other", {nodes({3, 1})});
  alter(proposal(nodes({1, 2, 3})));
  EXPECT_EQ(assign(3, directory(3, 1)), ErrorCode::none);
  EXPECT_EQ(state().directory_of(NodeId(3)), directory(3, 1));

  BrokerHeartbeatRequest request = heartbeat(3);
  request.offline_log_dirs = {directory(3, 1), directory(2)};
  submit(request);
  EXPECT_EQ(broker(3).log_dirs, std::vector{directory(3)});
  EXPECT_EQ(state().isr, nodes({1, 2}));
  EXPECT_EQ(partition("other").leader, NodeId(3));
  submit(request);
  EXPECT_TRUE(written.empty());

  fence(1);
  fence(2);
  EXPECT_EQ(elect(1), ErrorCode::eligible_leaders_not_available);
}

TEST_F(Partitions, ALeaderThatLosesItsReplicaIsReplaced) {
  EXPECT_EQ(assign(4, directory(4)), ErrorCode::not_leader_or_follower);
  EXPECT_EQ(assign(1, directory(1), 1), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(assign(1, directory(1)), ErrorCode::none);
  EXPECT_TRUE(written.empty());
  EXPECT_EQ(assign(1, metadata::directory::lost), ErrorCode::none);
  EXPECT_EQ(written.size(), 2);
  EXPECT_EQ(state().leader, NodeId(2));
  EXPECT_EQ(state().isr, nodes({2, 3}));
  EXPECT_EQ(submit(AssignReplicasToDirsRequest{NodeId(1)}).error_code,
            ErrorCode::stale_broker_epoch);
  EXPECT_EQ(Cluster(MetadataVersion{16}).submit(AssignReplicasToDirsRequest{}).error_code,
            ErrorCode::unsupported_version);
}

TEST_F(Partitions, CordonsAreWrittenWhenTheyChange) {
  BrokerHeartbeatRequest request = heartbeat(1);
  for (const std::vector<Uuid>& cordoned :
       {std::vector<Uuid>(), std::vector{directory(2)}, std::vector{directory(1)}}) {
    request.cordoned_log_dirs = cordoned;
    submit(request);
    EXPECT_EQ(broker(1).cordoned_log_dirs, cordoned);
    submit(request);
    EXPECT_TRUE(written.empty());
  }
  submit(heartbeat(1));
  EXPECT_FALSE(broker(1).accepts_replicas());
}

// A replica that its leader vouches for is added to `in_sync`: the same record may elect it.
void do_something(Cluster& cluster, Random& random, NodeIds& in_sync) {
  const int id = static_cast<int>(random.below(4)) + 1;
  BrokerHeartbeatRequest beat = cluster.heartbeat(id);
  beat.cordoned_log_dirs.emplace();
  switch (random.below(10)) {
    case 0:
      beat.want_fence = true;
      break;
    case 1:
      beat.want_shut_down = true;
      break;
    case 2:
      beat.offline_log_dirs = {Cluster::directory(id, 1)};
      break;
    case 3:
      cluster.restart(id, random.below(2) == 0, {Cluster::directory(id, 1)});
      return;
    case 4:
      cluster.elect(0);
      return;
    case 5:
      if (!cluster.image().supports(MetadataVersion::directories)) break;
      cluster.assign(id, Cluster::directory(id, static_cast<int>(random.below(2))));
      return;
    case 6:
    case 7: {
      if (!cluster.state().leader) break;
      NodeIds isr = cluster.state().isr;
      if (contains(isr, NodeId(id))) {
        isr = {*cluster.state().leader};
      } else {
        isr.emplace_back(id);
        in_sync.emplace_back(id);
      }
      cluster.alter(cluster.proposal(isr));
      return;
    }
    default:
      break;
  }
  // A broker that has begun to stop does not change its mind.
  beat.want_shut_down = beat.want_shut_down || cluster.broker(id).in_controlled_shutdown;
  cluster.submit(beat);
}

void check_step(const metadata::Image& image, const Partition& before, const Partition& after) {
  for (const NodeId member : after.elr) ASSERT_FALSE(contains(after.isr, member));
  if (!image.elr_enabled()) {
    ASSERT_TRUE(after.elr.empty());
    // The ISR's last member leaves only if it has begun anew in another directory.
    const auto has_moved = [&](NodeId id) {
      return before.directory_of(id) != after.directory_of(id);
    };
    ASSERT_TRUE(!after.isr.empty() || std::ranges::all_of(before.isr, has_moved));
  }
  if (!after.leader) return;
  ASSERT_TRUE(contains(after.isr, *after.leader));
  ASSERT_TRUE(image.is_active(*after.leader));
  ASSERT_TRUE(
      image.brokers.find(*after.leader)->is_online(after.directory_of(*after.leader).value()));
  if (after.leader == before.leader) return;
  ASSERT_GT(after.leader_epoch, before.leader_epoch);
  const bool clean = contains(before.isr, *after.leader) || contains(before.elr, *after.leader);
  ASSERT_TRUE(clean || (contains(before.last_known_elr, *after.leader) &&
                        after.leader_recovery == LeaderRecovery::recovering));
}

TEST(RandomHistories, KeepLeadersSoundAtEveryMetadataVersion) {
  for (int level = level_of(MetadataVersion::oldest); level <= level_of(MetadataVersion::latest);
       ++level) {
    Cluster cluster(static_cast<MetadataVersion>(level));
    cluster.begin_reassignment(nodes({4, 2, 3, 1}), nodes({4}), nodes({1}));
    Random random(level);
    for (int step = 0; step < 300; ++step) {
      SCOPED_TRACE(fmt::format("metadata.version {}, step {}", level, step));
      Partition before = cluster.state();
      do_something(cluster, random, before.isr);
      ASSERT_NO_FATAL_FAILURE(check_step(cluster.image(), before, cluster.state()));
    }
    // What the codec drops from a snapshot at this version must not have been in the image.
    testing::TestController loaded;
    loaded.timeline = {};
    metadata::write_image(cluster.image(),
                          [&](const MetadataRecord& record) { loaded.append({record}); });
    EXPECT_TRUE(loaded.image() == cluster.image());
  }
}

}  // namespace
}  // namespace keelson::controller
