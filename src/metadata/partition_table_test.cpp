#include "metadata/partition_table.h"

#include <map>

#include <gtest/gtest.h>

namespace keelson::metadata {
namespace {

// Ids 1024 apart share a bit in a chunk's summary.
NodeId any_broker(Random& random) {
  return NodeId(static_cast<int>(random.below(8) + (1024 * random.below(2))));
}

NodeIds any_brokers(Random& random) {
  NodeIds brokers(random.below(2) * random.below(7));
  for (NodeId& broker : brokers) broker = any_broker(random);
  return brokers;
}

Partition any_partition(Random& random) {
  Partition partition{.replicas = any_brokers(random),
                      .isr = any_brokers(random),
                      .elr = any_brokers(random),
                      .last_known_elr = any_brokers(random),
                      .adding_replicas = any_brokers(random),
                      .removing_replicas = any_brokers(random),
                      .leader_epoch = Epoch(static_cast<int>(random())),
                      .partition_epoch = static_cast<int>(random()),
                      .leader_recovery = static_cast<LeaderRecovery>(random.below(2))};
  partition.directories.resize(partition.replicas.size());
  for (Uuid& directory : partition.directories) directory = Uuid::random(random);
  if (random.below(4) > 0) partition.leader = any_broker(random);
  return partition;
}

class PartitionTableTest : public ::testing::Test {
 protected:
  using Model = std::map<std::int32_t, Partition>;

  // Java takes any index, so these have gaps and some are negative.
  PartitionTableTest() {
    Random random(3);
    for (int step = 0; step < 1500; ++step) {
      const int index = static_cast<int>(random.below(400)) - 70;
      table.set(index, model[index] = any_partition(random));
    }
  }

  void expect_visits(auto search, auto wanted) {
    std::vector<Model::value_type> visited;
    search([&](std::int32_t index, const Partition& partition) {
      visited.emplace_back(index, partition);
    });
    std::erase_if(model, [&](const auto& entry) { return !wanted(entry.second); });
    EXPECT_FALSE(visited.empty());
    EXPECT_TRUE(std::ranges::equal(visited, model));
  }

  PartitionTable table;
  Model model;
};

TEST_F(PartitionTableTest, GivesBackWhatWasLastSet) {
  EXPECT_EQ(table.size(), model.size());
  for (int index = -200; index < 500; ++index) {
    ASSERT_EQ(table.find(index),
              model.contains(index) ? std::optional(model[index]) : std::nullopt);
  }
  expect_visits([&](auto visit) { table.for_each(visit); }, [](const Partition&) { return true; });
}

TEST_F(PartitionTableTest, EqualsOneBuiltAnotherWay) {
  PartitionTable direct;
  for (const auto& [index, partition] : model) direct.set(index, partition);
  EXPECT_TRUE(direct == table);
  direct.set(model.begin()->first, {});
  EXPECT_FALSE(direct == table);
}

TEST_F(PartitionTableTest, FindsABrokersPartitions) {
  const NodeId broker(1027);
  expect_visits([&](auto visit) { table.for_each_on(broker, visit); },
                [&](const Partition& partition) {
                  return partition.leader == broker || contains(partition.replicas, broker) ||
                         contains(partition.isr, broker) || contains(partition.elr, broker);
                });
  EXPECT_GE(table.at_most_on(broker), model.size());
  EXPECT_EQ(table.at_most_on(NodeId(9)), 0);
}

TEST_F(PartitionTableTest, FindsPartitionsThatAreMoving) {
  expect_visits([&](auto visit) { table.for_each_reassigning(visit); },
                [](const Partition& partition) { return partition.is_reassigning(); });
}

TEST_F(PartitionTableTest, FindsLeaderlessPartitions) {
  expect_visits([&](auto visit) { table.for_each_leaderless(visit); },
                [](const Partition& partition) { return !partition.leader; });
}

TEST_F(PartitionTableTest, FindsPartitionsWithoutTheirPreferredLeader) {
  expect_visits([&](auto visit) { table.for_each_without_preferred_leader(visit); },
                [](const Partition& partition) { return !partition.has_preferred_leader(); });
}

}  // namespace
}  // namespace keelson::metadata
