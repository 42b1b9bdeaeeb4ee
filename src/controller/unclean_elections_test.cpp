// Which replica leads when none that is known to be complete can.

#include <gtest/gtest.h>

#include "controller/activation.h"
#include "controller/directories.h"
#include "controller/elections.h"
#include "controller/reassignments.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using testing::nodes;

constexpr MetadataVersion without_elr{25};

// The partition is on 13 and 12. Broker 12 is in service, but out of sync.
class UncleanElections : public ::testing::TestWithParam<MetadataVersion>,
                         public testing::TestController {
 protected:
  UncleanElections() : TestController(GetParam()) {
    add_brokers({11, 12, 13, 14});
    topic = add_topic("t", {nodes({13, 12})});
    fence(12);
    unfence(12);
  }

  ErrorCode move(std::optional<NodeIds> replicas) {
    const AlterPartitionReassignmentsRequest request{.topics = {{"t", {{0, std::move(replicas)}}}}};
    return submit(request).responses.at(0).partitions.at(0).error_code;
  }

  ElectLeadersResponse::Partition elect() {
    const ElectLeadersRequest request{.election_type = 1, .topic_partitions = {{{"t", {0}}}}};
    return submit(request).replica_election_results.at(0).partition_result.at(0);
  }

  void allow_unclean() { set_topic_config("t", "unclean.leader.election.enable", "true"); }

  void restart(int id, Uuid home, bool cleanly = false) {
    BrokerRegistrationRequest request = registration(id);
    request.log_dirs = {home};
    if (cleanly) request.previous_broker_epoch = broker(id).broker_epoch;
    sessions = {};
    EXPECT_EQ(submit(request).error_code, ErrorCode::none);
  }

  void assign(int id, const Uuid& home, const Uuid& topic_id) {
    const AssignReplicasToDirsRequest request{
        NodeId(id), broker(id).broker_epoch, {{home, {{topic_id, {{0}}}}}}};
    EXPECT_EQ(submit(request).directories.at(0).topics.at(0).partitions.at(0).error_code,
              ErrorCode::none);
  }

  // The broker reports where it now has the replica, and is unfenced.
  void resume(int id, const Uuid& topic_id) {
    assign(id, broker(id).log_dirs.at(0), topic_id);
    unfence(id);
  }

  std::optional<NodeId> leader() const { return partition("t").leader; }

  Uuid topic;
};

INSTANTIATE_TEST_SUITE_P(WithAndWithoutElr, UncleanElections,
                         ::testing::Values(MetadataVersion::latest, without_elr));

TEST_P(UncleanElections, OneThatIsAskedForPassesOverAReplicaThatIsBeingAdded) {
  fence(13);
  ASSERT_EQ(move(nodes({11, 12})), ErrorCode::none);
  EXPECT_EQ(elect().error_code, ErrorCode::none);
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(UncleanElections, SoDoesThePeriodicOneEvenForAReplicaThatIsBeingRemoved) {
  fence(13);
  move(nodes({11, 14}));
  allow_unclean();
  commit(elect_unclean_leaders(context()));
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(UncleanElections, SoDoesOneThatFollowsAFencing) {
  allow_unclean();
  move(nodes({11, 12}));
  fence(13);
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(UncleanElections, ASecondMoveDoesNotHideThatAReplicaIsNew) {
  fence(13);
  move(nodes({11, 12}));
  move(nodes({11, 14, 12}));
  elect();
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(UncleanElections, AReplicaThatIsBeingAddedLeadsIfNoOtherCan) {
  fence(12);
  fence(13);
  move(nodes({11}));
  elect();
  EXPECT_EQ(leader(), NodeId(11));
}

TEST_P(UncleanElections, ACancellationKeepsTheReplicaThatMayHoldData) {
  fence(13);
  move(nodes({11, 12}));
  move(nodes({11, 14}));
  allow_unclean();
  EXPECT_EQ(move(std::nullopt), ErrorCode::none);
  EXPECT_EQ(partition("t").replicas, nodes({12, 13}));
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(UncleanElections, ALastLeaderWithANewDiskDoesNotLeadByItself) {
  fence(13);
  restart(13, directory(13, 1));
  resume(13, topic);
  commit(elect_unclean_leaders(context()));
  EXPECT_EQ(leader(), std::nullopt);

  append(activate(context(), {}, false));
  EXPECT_EQ(elect().error_code, ErrorCode::none);
  EXPECT_EQ(leader(), NodeId(12));
  EXPECT_EQ(partition("t").directory_of(NodeId(13)), directory(13, 1));
}

TEST_P(UncleanElections, ANewDiskComesAfterAReplicaThatIsBeingAdded) {
  topic = add_topic("lone", {nodes({13})});
  submit(AlterPartitionReassignmentsRequest{.topics = {{"lone", {{0, nodes({12, 11})}}}}});
  fence(13);
  restart(13, directory(13, 1));
  resume(13, topic);
  append(activate(context(), {}, false));
  submit(ElectLeadersRequest{.election_type = 1, .topic_partitions = {{{"lone", {0}}}}});
  EXPECT_EQ(partition("lone").leader, NodeId(12));
}

TEST_P(UncleanElections, AMoveKeepsANewDiskLast) {
  topic = add_topic("u", {nodes({12, 13})});
  fence(13);
  fence(12);
  restart(12, directory(12, 1));
  resume(12, topic);
  unfence(13);
  submit(AlterPartitionReassignmentsRequest{.topics = {{"u", {{0, nodes({11})}}}}});
  submit(ElectLeadersRequest{.election_type = 1, .topic_partitions = {{{"u", {0}}}}});
  EXPECT_EQ(partition("u").leader, NodeId(13));
}

TEST_P(UncleanElections, NorDoesOneThatReportsTheDiskBeforeItRegisters) {
  const metadata::Timeline start = timeline;
  for (const bool was_fenced : {true, false}) {
    timeline = start;
    if (was_fenced) fence(13);
    assign(13, directory(13, 1), topic);
    restart(13, directory(13, 1));
    resume(13, topic);
    EXPECT_EQ(leader(), std::nullopt);
    elect();
    EXPECT_EQ(leader(), NodeId(12));
  }
}

TEST_P(UncleanElections, AReplicaWithANewDiskLeadsIfNoOtherCan) {
  fence(12);
  fence(13);
  restart(13, directory(13, 1));
  resume(13, topic);
  elect();
  EXPECT_EQ(leader(), NodeId(13));
}

TEST_P(UncleanElections, ALoneReplicaWithANewDiskLeadsByItself) {
  const Uuid lone = add_topic("lone", {nodes({14})});
  fence(14);
  restart(14, directory(14, 1));
  resume(14, lone);
  EXPECT_EQ(partition("lone").leader, NodeId(14));
}

TEST_P(UncleanElections, AReplicaThatWasCopiedToANewDiskLeadsByItself) {
  fence(13);
  restart(13, directory(13, 1), /*cleanly=*/true);
  resume(13, topic);
  EXPECT_EQ(leader(), NodeId(13));
  EXPECT_EQ(partition("t").replicas, nodes({13, 12}));
}

TEST_P(UncleanElections, ANewDiskLeavesTheOrderOfAPartitionThatHasALeader) {
  const Uuid served = add_topic("served", {nodes({14, 11})});
  assign(14, directory(14, 1), served);
  restart(14, directory(14, 2));
  resume(14, served);
  EXPECT_EQ(partition("served").replicas, nodes({14, 11}));
  EXPECT_EQ(partition("served").leader, NodeId(11));
}

TEST_P(UncleanElections, ARefusalAdvisesWaitingOnlyIfThatHelps) {
  fence(12);
  fence(13);
  append(activate(context(), {}, false));
  EXPECT_EQ(elect().error_message, "every replica is offline");

  unfence(12);
  EXPECT_NE(elect().error_message.value().find("broker.session.timeout.ms"), std::string::npos);
  now += config.controller.broker_session_timeout;
  EXPECT_EQ(elect().error_code, ErrorCode::none);
}

// Two replicas are needed in sync, so that the ELR comes into play.
class EligibleReplicas : public UncleanElections {
 protected:
  EligibleReplicas() {
    append({PartitionChangeRecord{.partition_id = 0, .topic_id = topic, .isr = nodes({13, 12})}});
    set_topic_config("t", "min.insync.replicas", "2");
  }
};

INSTANTIATE_TEST_SUITE_P(WithElr, EligibleReplicas, ::testing::Values(MetadataVersion::latest));

TEST_P(EligibleReplicas, NobodyWaitsForOneThatWasRemoved) {
  move(nodes({12}));
  ASSERT_EQ(partition("t").elr, nodes({13}));
  restart(12, directory(12));
  unfence(12);
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(EligibleReplicas, AnUncleanElectionPrefersTheLastLeader) {
  move(nodes({11, 13, 12}));
  fence(13);
  fence(12);
  restart(12, directory(12));
  unfence(12);
  append(
      {PartitionChangeRecord{.partition_id = 0, .topic_id = topic, .adding_replicas = NodeIds()}});
  ASSERT_EQ(partition("t").elr, nodes({13}));
  elect();
  EXPECT_EQ(leader(), NodeId(12));
}

TEST_P(EligibleReplicas, ACancellationPrefersOneOfThem) {
  move(nodes({11, 14}));
  fence(12);
  fence(13);
  restart(12, directory(12));
  allow_unclean();
  fence(11);
  fence(14);
  EXPECT_EQ(move(std::nullopt), ErrorCode::none);
  EXPECT_EQ(partition("t").isr, nodes({13}));
}

TEST_P(EligibleReplicas, OneWhoseDirectoryWasDroppedAfterACleanStopIsEligibleNoMore) {
  BrokerRegistrationRequest request = registration(12);
  request.log_dirs.push_back(directory(12, 1));
  request.incarnation_id = broker(12).incarnation_id;
  submit(request);
  fence(12);
  restart(12, directory(12, 1), /*cleanly=*/true);
  ASSERT_EQ(partition("t").elr, nodes({12}));
  resume(12, topic);
  fence(13);
  EXPECT_EQ(leader(), std::nullopt);
}

}  // namespace
}  // namespace keelson::controller
