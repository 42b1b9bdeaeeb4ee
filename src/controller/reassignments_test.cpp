#include "controller/reassignments.h"

#include <gtest/gtest.h>

#include "controller/alter_partition.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using testing::nodes;
using testing::TestController;

class Reassignments : public ::testing::Test, public TestController {
 protected:
  explicit Reassignments(MetadataVersion version = MetadataVersion::latest)
      : TestController(version) {
    add_brokers({1, 2, 3, 4, 5});
    topic = add_topic("t", {nodes({1, 2}), nodes({2, 1})});
  }

  ErrorCode move(std::optional<NodeIds> replicas, bool may_change_factor = true) {
    const AlterPartitionReassignmentsRequest request{
        .allow_replication_factor_change = may_change_factor,
        .topics = {{"t", {{0, std::move(replicas)}}}}};
    return submit(request).responses.at(0).partitions.at(0).error_code;
  }
  ErrorCode cancel() { return move(std::nullopt); }

  ErrorCode report_isr(const NodeIds& isr) {
    const metadata::Partition current = partition("t");
    AlterPartitionRequest request{.broker_id = *current.leader,
                                  .broker_epoch = broker(current.leader->value).broker_epoch};
    request.topics.emplace_back().topic_id = topic;
    auto& wanted = request.topics[0].partitions.emplace_back();
    wanted.leader_epoch = current.leader_epoch;
    wanted.partition_epoch = current.partition_epoch;
    wanted.new_isr = isr;
    return submit(request, 2).topics.at(0).partitions.at(0).error_code;
  }

  Uuid topic;
};

TEST_F(Reassignments, CompleteOnceTheNewReplicasAreInSync) {
  ASSERT_EQ(move(nodes({4, 3})), ErrorCode::none);
  const metadata::Partition moving = partition("t");
  EXPECT_EQ(moving.replicas, nodes({4, 3, 1, 2}));
  EXPECT_EQ(moving.adding_replicas, nodes({3, 4}));
  EXPECT_EQ(moving.removing_replicas, nodes({1, 2}));
  EXPECT_EQ(moving.leader_epoch, Epoch(0));
  for (const int id : {1, 2, 3, 4}) EXPECT_EQ(moving.directory_of(NodeId(id)), directory(id));

  EXPECT_EQ(report_isr(nodes({1, 2, 3})), ErrorCode::none);
  EXPECT_EQ(report_isr(nodes({1, 2, 3, 4})), ErrorCode::new_leader_elected);
  EXPECT_EQ(partition("t").replicas, nodes({4, 3}));
  EXPECT_EQ(partition("t").leader, NodeId(4));
  EXPECT_EQ(cancel(), ErrorCode::no_reassignment_in_progress);
}

TEST_F(Reassignments, AReorderAppliesAtOnceAndKeepsTheLeader) {
  ASSERT_EQ(move(nodes({2, 1})), ErrorCode::none);
  EXPECT_EQ(partition("t").replicas, nodes({2, 1}));
  EXPECT_EQ(partition("t").directory_of(NodeId(1)), directory(1));
  EXPECT_EQ(partition("t").leader, NodeId(1));
  ASSERT_EQ(move(nodes({2, 1})), ErrorCode::none);
  EXPECT_TRUE(written.empty());
}

TEST_F(Reassignments, BadTargetsWriteNothing) {
  for (const NodeIds& target : {nodes({}), nodes({1, 1}), nodes({1, 9}), nodes({-1})}) {
    EXPECT_EQ(move(target), ErrorCode::invalid_replica_assignment);
    EXPECT_TRUE(written.empty());
  }
  const auto response = submit(AlterPartitionReassignmentsRequest{
      .topics = {{"u", {{0, nodes({1})}}}, {"t", {{2, nodes({1})}, {-1, std::nullopt}}}}});
  for (const auto& outcome : response.responses) {
    for (const auto& each : outcome.partitions) {
      EXPECT_EQ(each.error_code, ErrorCode::unknown_topic_or_partition);
    }
  }
}

TEST_F(Reassignments, TheFactorToKeepIsThatOfTheMoveUnderWay) {
  EXPECT_EQ(move(nodes({1, 2, 3}), false), ErrorCode::invalid_replication_factor);
  ASSERT_EQ(move(nodes({3, 4, 5})), ErrorCode::none);
  EXPECT_EQ(move(nodes({3, 4}), false), ErrorCode::invalid_replication_factor);
  EXPECT_EQ(move(nodes({1, 3, 4}), false), ErrorCode::none);
}

TEST_F(Reassignments, ASecondRequestEndsAtItsOwnTarget) {
  move(nodes({3, 4}));
  move(nodes({3, 4}));
  EXPECT_TRUE(written.empty());
  move(nodes({1, 2}));
  EXPECT_EQ(partition("t").replicas, nodes({1, 2}));
  EXPECT_FALSE(partition("t").is_reassigning());

  move(nodes({3}));
  move(nodes({1, 2, 3}));
  report_isr(nodes({1, 2, 3}));
  EXPECT_EQ(partition("t").replicas, nodes({1, 2, 3}));
  EXPECT_FALSE(partition("t").is_reassigning());
}

TEST_F(Reassignments, CancellingGoesBackToTheReplicasBeforeTheFirstMove) {
  fence(2);
  for (const NodeIds& second : {nodes({1, 2}), nodes({5, 3}), nodes({3})}) {
    move(nodes({3, 4}));
    move(second);
    EXPECT_EQ(cancel(), ErrorCode::none);
    EXPECT_EQ(partition("t").replicas, nodes({1, 2}));
  }
}

TEST_F(Reassignments, APartitionNamedTwiceIsChangedInTurn) {
  submit(AlterPartitionReassignmentsRequest{
      .topics = {{"t", {{0, nodes({3, 4, 5})}, {0, std::nullopt}}}}});
  EXPECT_EQ(written.size(), 2);
  EXPECT_EQ(partition("t").replicas, nodes({1, 2}));
}

TEST_F(Reassignments, MoreChangesThanFitABatchAreRefusedAtTheFirstTooMany) {
  AlterPartitionReassignmentsRequest request{.topics = {{"t"}}};
  for (std::size_t i = 0; i < batch_records_max; ++i) {
    request.topics[0].partitions.push_back({0, nodes({2, 1})});
    request.topics[0].partitions.push_back({0, nodes({1, 2})});
  }
  std::size_t drafted = 0;
  on_progress = [&] { ++drafted; };
  EXPECT_EQ(submit(request).error_code, ErrorCode::policy_violation);
  EXPECT_TRUE(written.empty());
  EXPECT_EQ(drafted, batch_records_max + 1);
}

TEST_F(Reassignments, CancellingLosesRecordsOnlyIfTheTopicAllowsIt) {
  move(nodes({3, 4}));
  report_isr(nodes({1, 3}));
  fence(1);
  ASSERT_EQ(partition("t").isr, nodes({3}));
  EXPECT_EQ(cancel(), ErrorCode::invalid_replica_assignment);

  set_topic_config("t", "unclean.leader.election.enable", "true");
  EXPECT_EQ(cancel(), ErrorCode::none);
  EXPECT_EQ(partition("t").replicas, nodes({1, 2}));
  EXPECT_EQ(partition("t").leader, NodeId(2));
}

TEST_F(Reassignments, StartingOneElectsNoEmptyReplica) {
  set_topic_config("t", "unclean.leader.election.enable", "true");
  fence(1);
  fence(2);
  ASSERT_EQ(move(nodes({3, 4})), ErrorCode::none);
  EXPECT_EQ(partition("t").leader, std::nullopt);
}

TEST_F(Reassignments, OnlyMovingPartitionsAreListed) {
  using Request = ListPartitionReassignmentsRequest;
  using Topics = std::vector<Request::Topic>;
  move(nodes({2, 3}));
  const std::vector<ListPartitionReassignmentsResponse::Topic> moving{
      {"t", {{0, nodes({2, 3, 1}), nodes({3}), nodes({1})}}}};
  EXPECT_EQ(describe(image(), Request{.topics = std::nullopt}).topics, moving);
  EXPECT_EQ(describe(image(), Request{.topics = Topics{{"u", {0}}, {"t", {0, 1, 7}}}}).topics,
            moving);
  EXPECT_TRUE(describe(image(), Request{.topics = Topics{{"t", {1}}}}).topics.empty());
}

class OldReassignments : public Reassignments {
 protected:
  OldReassignments() : Reassignments(MetadataVersion::oldest) {}
};

TEST_F(OldReassignments, NeedNoDirectories) {
  move(nodes({2, 3}));
  EXPECT_EQ(report_isr(nodes({1, 2, 3})), ErrorCode::new_leader_elected);
  EXPECT_EQ(partition("t").replicas, nodes({2, 3}));
}

}  // namespace
}  // namespace keelson::controller
