#include <algorithm>
#include <cstdlib>

#include <gtest/gtest.h>

#include "protocol/partition_messages.h"
#include "sim/data/clients.h"

namespace keelson::sim {
namespace {

// The partition is on 103 and 102. Broker 102 has records but is out of sync, and 103 is gone.
class StrandedPartition : public testing::Test {
 protected:
  static constexpr NodeId outsider{101};
  static constexpr NodeId survivor{102};
  static constexpr NodeId last_leader{103};

  void SetUp() override {
    run_for(5s);
    CreateTopicsRequest creation = cluster.setup().creation_of("t");
    creation.topics[0].num_partitions = creation.topics[0].replication_factor = -1;
    creation.topics[0].assignments = {{0, {last_leader, survivor}}};
    ask(creation);
    id = cluster.partitions().begin()->first;

    producer.emplace(cluster, NodeId(1001), "t", 0);
    run_for(2s);
    held = cluster.history(id).committed();
    ASSERT_GT(held, Offset(0));
    cluster[survivor].kill();
    run_for(2 * broker_session_timeout);
    producer->stop();
    cluster[last_leader].kill();
    cluster[survivor].start();
    run_for(2 * broker_session_timeout);
    ASSERT_EQ(state().leader, std::nullopt);
  }
  void TearDown() override { EXPECT_EQ(world.story.violation().value_or(""), ""); }

  void run_for(Duration span) { cluster.quorum().run_for(span); }
  const metadata::Partition& state() const { return cluster.partitions().at(id); }

  void ask(auto request) {
    fire_and_forget(links.to(cluster.quorum().leader()->id()), std::move(request));
    run_for(2s);
  }
  void elect() { ask(ElectLeadersRequest{.election_type = 1, .topic_partitions = std::nullopt}); }

  void expect_the_records_on(const NodeIds& replicas) {
    EXPECT_TRUE(std::ranges::is_permutation(state().isr, replicas));
    for (const NodeId replica : replicas) EXPECT_GE(cluster.log_of(replica, id)->end(), held);
  }

  World world{1, std::getenv("ALOUD") != nullptr};
  DataCluster cluster{world,
                      {.quorum = {.unclean_elections = true},
                       .topics = {{"t", {1, DataSetup::Cleanup::none}}},
                       .min_insync_replicas = 1,
                       .unclean_elections = DataSetup::UncleanElections::when_asked}};
  Links links{world, NodeId(1000)};
  std::optional<Producer> producer;
  PartitionId id;
  Offset held;
};

TEST_F(StrandedPartition, KeepsItsRecordsThroughAMoveAndAnElection) {
  ask(AlterPartitionReassignmentsRequest{.topics = {{"t", {{0, NodeIds{outsider, survivor}}}}}});
  elect();
  expect_the_records_on({outsider, survivor});
}

TEST_F(StrandedPartition, KeepsItsRecordsWhenTheLastLeaderReturnsWithANewDisk) {
  cluster[last_leader].replace_disk();
  cluster[last_leader].start();
  run_for(2s);
  // Any broker's return makes the controller look for leaders.
  cluster[outsider].kill();
  cluster[outsider].start();
  run_for(2 * broker_session_timeout);
  EXPECT_EQ(state().leader, std::nullopt);
  elect();
  expect_the_records_on({survivor, last_leader});
}

}  // namespace
}  // namespace keelson::sim
