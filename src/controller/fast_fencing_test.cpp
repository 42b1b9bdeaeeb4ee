#include "controller/fast_fencing.h"

#include <gtest/gtest.h>

#include "controller/activation.h"
#include "controller/elections.h"
#include "controller/fencing.h"
#include "controller/reassignments.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using testing::nodes;
using testing::TestController;

class FastFencing : public ::testing::Test, public TestController {
 protected:
  FastFencing() {
    add_brokers({1, 2, 3});
    add_topic("t", {nodes({1, 2, 3})});
    // Only broker 1 has all of this one.
    const Uuid id = add_topic("risky", {nodes({1, 2})});
    append({PartitionChangeRecord{.partition_id = 0, .topic_id = id, .isr = nodes({1})}});
    set_topic_config("risky", "unclean.leader.election.enable", "true");
  }

  bool accuse(int id) {
    return commit(fence_on_evidence(context(), NodeId(id), broker(id).broker_epoch));
  }

  // While brokers 2 and 3 keep their sessions.
  void wait(Duration span) {
    now += span;
    for (const int id : {2, 3}) submit(heartbeat(id));
    while (commit(fence_stale_broker(context())) == MoreWork::yes) {
    }
  }
};

TEST_F(FastFencing, MovesLeadersAndIsUndoneByTheNextHeartbeat) {
  EXPECT_TRUE(accuse(1));
  EXPECT_TRUE(broker(1).fenced);
  EXPECT_EQ(partition("t").leader, NodeId(2));
  EXPECT_EQ(partition("risky").leader, std::nullopt);

  EXPECT_FALSE(submit(heartbeat(1)).is_fenced);
  EXPECT_EQ(partition("risky").leader, NodeId(1));
  EXPECT_EQ(partition("risky").leader_recovery, metadata::LeaderRecovery::recovered);
  EXPECT_EQ(submit(registration(1)).error_code, ErrorCode::duplicate_broker_registration);
}

TEST_F(FastFencing, IgnoresEvidenceAboutAnotherEpoch) {
  EXPECT_FALSE(commit(fence_on_evidence(context(), NodeId(1), broker(1).broker_epoch + 1)));
  EXPECT_FALSE(broker(1).fenced);
}

TEST_F(FastFencing, TakesAtMostAThirdOfTheBrokersAtOnce) {
  add_brokers({4, 5, 6});
  EXPECT_TRUE(accuse(1));
  EXPECT_TRUE(accuse(4));
  EXPECT_FALSE(accuse(2));
  wait(9001ms);
  EXPECT_TRUE(accuse(2));
  EXPECT_FALSE(accuse(3));
}

TEST_F(FastFencing, AnUncleanElectionWaitsForTheSession) {
  accuse(1);
  wait(8999ms);
  add_broker(4);
  commit(elect_unclean_leaders(context()));
  const auto refused =
      submit(ElectLeadersRequest{.election_type = 1, .topic_partitions = {{{"risky", {0}}}}});
  EXPECT_EQ(refused.replica_election_results.at(0).partition_result.at(0).error_code,
            ErrorCode::eligible_leaders_not_available);
  EXPECT_EQ(partition("risky").leader, std::nullopt);

  now += 2ms;
  EXPECT_FALSE(fence_stale_broker(context()).records.empty()) << "and this decision is dropped";
  wait(0ms);
  EXPECT_EQ(partition("risky").leader, NodeId(2));
}

TEST_F(FastFencing, AnUncleanElectionWaitsAcrossAFailover) {
  accuse(1);
  append(activate(context(), {}, false));
  wait(8s);
  add_broker(4);
  EXPECT_EQ(partition("risky").leader, std::nullopt);
  wait(1s);
  EXPECT_EQ(partition("risky").leader, NodeId(2));
}

TEST_F(FastFencing, AdmitsACrashedBrokerOnlyWithItsOwnDirectories) {
  EXPECT_EQ(submit(registration(1)).error_code, ErrorCode::duplicate_broker_registration);
  accuse(1);
  BrokerRegistrationRequest stranger = registration(1);
  stranger.log_dirs = {directory(1, 1)};
  EXPECT_EQ(submit(stranger).error_code, ErrorCode::duplicate_broker_registration);

  EXPECT_EQ(submit(registration(1)).error_code, ErrorCode::none);
  EXPECT_EQ(partition("risky").leader, std::nullopt);
  EXPECT_TRUE(partition("risky").elr.empty()) << "it may have lost records in the crash";
  unfence(1);
  EXPECT_EQ(partition("risky").leader, NodeId(1));
}

TEST_F(FastFencing, AdmitsTheBrokerOfACombinedNodeOnceItsControllerHasRegistered) {
  const BrokerRegistrationRequest restarted = registration(1);
  append({RegisterControllerRecord{.controller_id = NodeId(1), .incarnation_id = Uuid{7, 7}}});
  EXPECT_EQ(submit(restarted).error_code, ErrorCode::duplicate_broker_registration);

  append({RegisterControllerRecord{NodeId(1), restarted.incarnation_id}});
  BrokerRegistrationRequest stranger = restarted;
  stranger.log_dirs = {directory(1, 1)};
  EXPECT_EQ(submit(stranger).error_code, ErrorCode::duplicate_broker_registration);
  EXPECT_EQ(submit(restarted).error_code, ErrorCode::none);
  EXPECT_EQ(partition("t").leader, NodeId(2));
}

TEST_F(FastFencing, KeepsAStrangerOutAcrossAFailover) {
  accuse(1);
  append(activate(context(), {}, false));
  BrokerRegistrationRequest stranger = registration(1);
  stranger.log_dirs = {directory(1, 1)};
  EXPECT_EQ(submit(stranger).error_code, ErrorCode::duplicate_broker_registration);
  wait(9s);
  EXPECT_EQ(submit(stranger).error_code, ErrorCode::none);
}

TEST_F(FastFencing, KeepsAnIdAcrossAFailoverOnlyForASessionSinceTheFencing) {
  FencingTimes times;
  accuse(1);
  times.follow(image(), Timestamp(-1h));
  fence(2);
  times.follow(image(), Timestamp(-5s));
  fence(3);
  times.follow(image(), Timestamp(1h));  // By a clock that is wrong.
  append(activate(context(), {}, false, times));
  const auto admits_a_new_disk = [&](int id) {
    BrokerRegistrationRequest request = registration(id);
    request.log_dirs = {directory(id, 1)};
    return submit(request).error_code == ErrorCode::none;
  };
  EXPECT_TRUE(admits_a_new_disk(1));
  EXPECT_FALSE(admits_a_new_disk(2));
  now += 4s;
  EXPECT_TRUE(admits_a_new_disk(2));
  EXPECT_FALSE(admits_a_new_disk(3));
  now += 5s;
  EXPECT_TRUE(admits_a_new_disk(3));
}

TEST_F(FastFencing, IgnoresEvidenceThatIsOlderThanAHeartbeat) {
  now -= 4ms;
  EXPECT_FALSE(accuse(1));
}

TEST_F(FastFencing, AReadmittedBrokerWinsNoUncleanElectionEarly) {
  accuse(2);
  fence(1);
  submit(registration(2));
  unfence(2);
  EXPECT_EQ(partition("risky").leader, std::nullopt);
  wait(9s);
  EXPECT_EQ(partition("risky").leader, NodeId(2));
}

TEST_F(FastFencing, AnUncleanElectionWaitsForALiveBrokerThatLags) {
  accuse(1);
  wait(8s);
  BrokerHeartbeatRequest lagging = heartbeat(1);
  lagging.current_metadata_offset = Offset(0);
  EXPECT_TRUE(submit(lagging).is_fenced);
  wait(8s);
  EXPECT_EQ(partition("risky").leader, std::nullopt);
}

TEST_F(FastFencing, ACancelledReassignmentIsNoWayRoundTheWait) {
  const auto reassign = [&](std::optional<NodeIds> replicas) {
    return submit(AlterPartitionReassignmentsRequest{
                      .topics = {{"risky", {{0, std::move(replicas)}}}}})
        .responses.at(0)
        .partitions.at(0)
        .error_code;
  };
  EXPECT_EQ(reassign(nodes({1, 2, 3})), ErrorCode::none);
  accuse(1);
  EXPECT_EQ(reassign(std::nullopt), ErrorCode::invalid_replica_assignment);
  EXPECT_TRUE(partition("risky").isr.empty());
}

TEST_F(FastFencing, AdmitsABrokerThatShutDownCleanly) {
  BrokerRegistrationRequest request = registration(1);
  request.previous_broker_epoch = broker(1).broker_epoch;
  config.controller.fast_fencing = false;
  EXPECT_EQ(submit(request).error_code, ErrorCode::duplicate_broker_registration);
  config.controller.fast_fencing = true;
  EXPECT_EQ(submit(request).error_code, ErrorCode::none);
  EXPECT_EQ(partition("risky").leader, std::nullopt);
}

}  // namespace
}  // namespace keelson::controller
