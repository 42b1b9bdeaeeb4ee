#include <set>

#include <gtest/gtest.h>

#include "controller/create_partitions.h"
#include "controller/create_topics.h"
#include "controller/delete_topics.h"
#include "controller/placement.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using enum ErrorCode;
using testing::nodes;
using Wanted = CreateTopicsRequest::Topic;

class TopicsTest : public ::testing::Test, public testing::TestController {
 protected:
  TopicsTest() {
    add_brokers({1, 2, 3});
    register_broker(4);
  }

  CreateTopicsResponse::Topic create(Wanted wanted) {
    return submit(CreateTopicsRequest{.topics = {std::move(wanted)}}).topics.at(0);
  }

  ErrorCode grow(const std::string& name, int count,
                 std::optional<std::vector<CreatePartitionsRequest::Assignment>> given = {}) {
    const CreatePartitionsRequest request{.topics = {{name, count, std::move(given)}}};
    return submit(request).results.at(0).error_code;
  }
};

TEST_F(TopicsTest, CreatesWithTheControllersDefaults) {
  config.controller.num_partitions = 2;
  config.controller.default_replication_factor = 4;
  config.properties.set("log.retention.hours", "1");
  const auto created = create({"t", -1, -1, {}, {{"min.insync.replicas", "2"}}});

  ASSERT_EQ(created.error_code, none);
  EXPECT_EQ(created.topic_id, image().topics.find("t")->id);
  ASSERT_EQ(written.size(), 5);
  EXPECT_TRUE(std::holds_alternative<ClearElrRecord>(written[2]));
  const metadata::Partition second = partition("t", 1);
  EXPECT_EQ(second.replicas.back(), NodeId(4));
  EXPECT_EQ(second.isr, NodeIds(second.replicas.begin(), second.replicas.end() - 1));
  EXPECT_EQ(second.leader, second.replicas.front());
  EXPECT_EQ(second.directory_of(NodeId(4)), directory(4));

  using Config = CreateTopicsResponse::Config;
  EXPECT_EQ(std::ranges::count(*created.configs, Config{"retention.ms", "3600000", false, 4}), 1);
  EXPECT_EQ(std::ranges::count(*created.configs, Config{"min.insync.replicas", "2", false, 1}), 1);
  EXPECT_EQ(std::ranges::count(*created.configs, "internal.segment.bytes", &Config::name), 0);
}

TEST_F(TopicsTest, EachTopicOfARequestIsToldItsOwnConfigs) {
  const auto response = submit(CreateTopicsRequest{
      .topics = {{"a", 1, 1}, {"b", 1, 1, {}, {{"retention.ms", "5"}}}, {"c", 1, 1}}});
  std::vector<std::string> told;
  for (const auto& topic : response.topics) {
    using Config = CreateTopicsResponse::Config;
    told.push_back(*std::ranges::find(*topic.configs, "retention.ms", &Config::name)->value);
  }
  EXPECT_EQ(told, (std::vector<std::string>{"604800000", "5", "604800000"}));
}

TEST_F(TopicsTest, TheFirstActiveReplicaOfAnAssignmentLeads) {
  ASSERT_EQ(create({"t", -1, -1, {{1, nodes({4, 2})}, {0, nodes({3, 1})}}}).error_code, none);
  EXPECT_EQ(partition("t", 0).isr, nodes({3, 1}));
  EXPECT_EQ(partition("t", 1).replicas, nodes({4, 2}));
  EXPECT_EQ(partition("t", 1).leader, NodeId(2));
}

TEST_F(TopicsTest, RefusesWhatKafkaRefuses) {
  create({"a.b", 1, 1});
  const auto assigned = [](std::vector<CreateTopicsRequest::Assignment> assignments) {
    return Wanted{"t", -1, -1, std::move(assignments)};
  };
  const std::vector<std::pair<Wanted, ErrorCode>> cases = {
      {{"a.b", 1, 1}, topic_already_exists},
      {{"a_b", 1, 1}, invalid_topic_exception},
      {{"..", 1, 1}, invalid_topic_exception},
      {{"é", 1, 1}, invalid_topic_exception},
      {{std::string(250, 'x'), 1, 1}, invalid_topic_exception},
      {{"__cluster_metadata", 1, 1}, invalid_request},
      {{"t", 0, 1}, invalid_partitions},
      {{"t", -2, 1}, invalid_partitions},
      {{"t", 0, 0}, invalid_replication_factor},
      {{"t", 1, 5}, invalid_replication_factor},
      {{"t", 2'000'000'000, 3}, policy_violation},
      {{"t", 10'000, 1}, policy_violation},
      {{"t", 1, 1, {}, {{"retention.ms", std::nullopt}}}, invalid_config},
      {{"t", 1, 1, {}, {{"retention", "1"}}}, invalid_config},
      {{"t", 1, -1, {{0, nodes({1})}}}, invalid_request},
      {assigned({{1, nodes({1})}}), invalid_replica_assignment},
      {assigned({{0, nodes({1})}, {0, nodes({2})}}), invalid_replica_assignment},
      {assigned({{0, {}}, {0, nodes({2})}}), invalid_replica_assignment},
      {assigned({{0, nodes({1})}, {1, nodes({1, 2})}}), invalid_replica_assignment},
      {assigned({{0, nodes({1, 1})}}), invalid_replica_assignment},
      {assigned({{0, nodes({1, 9})}}), invalid_replica_assignment},
      {assigned({{0, nodes({4})}}), invalid_replica_assignment},
  };
  for (const auto& [wanted, expected] : cases) {
    const auto outcome = create(wanted);
    EXPECT_EQ(outcome.error_code, expected) << outcome.error_message.value_or(wanted.name);
    EXPECT_TRUE(written.empty());
  }
  EXPECT_EQ(create({"t", 9'999, 1}).error_code, none);
}

TEST_F(TopicsTest, ARepeatedNameFailsAlone) {
  CreateTopicsRequest request{.topics = {{"a", 1, 1}, {"b", 1, 1}, {"a", 1, 1}},
                              .validate_only = true};
  EXPECT_EQ(submit(request).topics.at(1).error_code, none);
  EXPECT_EQ(image().topics.size(), 0);

  request.validate_only = false;
  EXPECT_EQ(submit(request).topics.at(0).error_code, invalid_request);
  EXPECT_EQ(image().topics.size(), 1);
}

TEST_F(TopicsTest, Grows) {
  create({"t", 2, 2});
  EXPECT_EQ(grow("u", 3), unknown_topic_or_partition);
  EXPECT_EQ(grow("t", 2), invalid_partitions);
  EXPECT_EQ(grow("t", 2'000'000'000), policy_violation);
  EXPECT_EQ(grow("t", 4, {{{nodes({1, 2})}}}), invalid_replica_assignment);
  EXPECT_EQ(grow("t", 3, {{{nodes({1, 2, 3})}}}), invalid_replica_assignment);
  EXPECT_EQ(grow("t", 3, {{{nodes({3, 1})}}}), none);
  EXPECT_EQ(grow("t", 5), none);
  EXPECT_EQ(partition("t", 2).replicas, nodes({3, 1}));
  EXPECT_EQ(partition("t", 4).replicas.size(), 2);
}

TEST_F(TopicsTest, DeletesEachTopicAtMostOnce) {
  const Uuid a = create({"a", 1, 1}).topic_id;
  const Uuid b = create({"b", 1, 1}).topic_id;
  const auto response = submit(DeleteTopicsRequest{
      .topics = {{"a"}, {{}, a}, {{}, b}, {"c"}, {{}, {7, 7}}, {"b", b}, {}, {"d"}, {"d"}}});
  std::vector<ErrorCode> codes;
  for (const auto& outcome : response.responses) codes.push_back(outcome.error_code);
  EXPECT_EQ(codes, (std::vector{invalid_request, none, unknown_topic_or_partition, unknown_topic_id,
                                invalid_request, invalid_request, invalid_request}));
  EXPECT_EQ(response.responses[0].name, "a");
  EXPECT_EQ(response.responses[0].topic_id, a);
  EXPECT_EQ(response.responses[1].name, "b");
  EXPECT_EQ(written, std::vector<MetadataRecord>{RemoveTopicRecord{b}});
}

TEST_F(TopicsTest, DeletionCanBeTurnedOff) {
  create({"a", 1, 1});
  const DeleteTopicsRequest request{.topic_names = {"a"}};
  config.controller.delete_topic_enable = false;
  EXPECT_EQ(submit(request, 2).responses.at(0).error_code, invalid_request);
  EXPECT_EQ(submit(request, 3).responses.at(0).error_code, topic_deletion_disabled);
  config.controller.delete_topic_enable = true;
  EXPECT_EQ(submit(request, 3).responses.at(0).error_code, none);
  EXPECT_EQ(image().topics.size(), 0);
}

TEST(Placement, EqualRacksShareLeadersAndReplicasEqually) {
  testing::TestController cluster;
  for (int id = 0; id < 9; ++id) cluster.add_broker(id, fmt::to_string(id % 3));
  ReplicaPlacer placer(cluster.image(), cluster.random);
  std::multiset<NodeId> leaders;
  std::multiset<NodeId> holders;
  for (int i = 0; i < 18; ++i) {
    const NodeIds replicas = placer.place(3);
    leaders.insert(replicas.front());
    holders.insert(replicas.begin(), replicas.end());
  }
  for (int id = 0; id < 9; ++id) {
    EXPECT_EQ(leaders.count(NodeId(id)), 2);
    EXPECT_EQ(holders.count(NodeId(id)), 6);
  }
}

TEST(Placement, SpreadsOverRacksInAnyCluster) {
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    testing::TestController cluster;
    const int size = 1 + static_cast<int>(random.below(10));
    std::set<std::string> racks;
    for (int id = 0; id < size; ++id) {
      cluster.register_broker(id, *racks.insert(fmt::to_string(random.below(4))).first);
      if (id == 0 || random.below(3) > 0) cluster.unfence(id);
    }
    ReplicaPlacer placer(cluster.image(), random);
    for (int factor = 1; factor <= size; ++factor) {
      const NodeIds replicas = placer.place(factor);
      std::set<std::string> used;
      for (const NodeId id : replicas) used.insert(*cluster.broker(id.value).rack);
      ASSERT_EQ(std::set(replicas.begin(), replicas.end()).size(), factor);
      ASSERT_EQ(used.size(), std::min<std::size_t>(factor, racks.size()));
      ASSERT_TRUE(cluster.image().is_active(replicas.front()));
    }
  }
}

TEST(Placement, CountsOnABrokerThatHasShutDown) {
  testing::TestController cluster;
  cluster.add_brokers({1, 2});
  cluster.append({BrokerRegistrationChangeRecord{.broker_id = NodeId(2),
                                                 .broker_epoch = cluster.broker(2).broker_epoch,
                                                 .in_controlled_shutdown = 1}});
  const CreateTopicsRequest request{.topics = {{"t", 1, 2}}};
  EXPECT_EQ(cluster.submit(request).topics[0].error_code, ErrorCode::invalid_replication_factor);
  cluster.fence(2);
  EXPECT_EQ(cluster.submit(request).topics[0].error_code, ErrorCode::none);
}

TEST(Placement, NeedsAnUnfencedBroker) {
  testing::TestController cluster;
  cluster.register_broker(1);
  EXPECT_FALSE(ReplicaPlacer(cluster.image(), cluster.random).check_factor(1));
}

}  // namespace
}  // namespace keelson::controller
