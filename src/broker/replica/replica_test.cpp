#include <gtest/gtest.h>

#include "broker/log/testing/log_fixture.h"
#include "broker/replica/partition.h"

namespace keelson::broker {
namespace {

constexpr NodeId one{1};
constexpr NodeId two{2};
constexpr NodeId three{3};

// Broker 1 leads from offset 10, and its log ends at 20.
class LeadershipTest : public testing::Test {
 protected:
  void lead(const NodeIds& isr) {
    for (const NodeId id : state.replicas) enrol(id, 5);
    state.isr = isr;
    leadership.emplace(one, state, Offset(10), facts.now);
  }
  void enrol(NodeId id, std::int64_t epoch, bool fenced = false) {
    image.brokers.edit(id).broker_epoch = BrokerEpoch(epoch);
    image.brokers.edit(id).fenced = fenced;
  }
  void commit(const NodeIds& isr) {
    state.isr = isr;
    ++state.partition_epoch;
    leadership->update(state, facts.now);
  }
  bool fetch(NodeId id, std::int64_t end, std::int64_t epoch = 5) {
    return leadership->on_fetch({id, BrokerEpoch(epoch), Offset(end), Offset(0)}, facts);
  }
  std::int64_t high_watermark() const { return leadership->high_watermark(facts).value; }
  NodeIds proposed() const { return leadership->proposal().value().new_isr; }

  metadata::Image image;
  metadata::Partition state{.replicas = {one, two, three}, .leader = one};
  Leadership::Facts facts{Offset(20), Offset(4), 2, 10s, BrokerEpoch(5), image, Instant(1h)};
  std::optional<Leadership> leadership;
};

TEST_F(LeadershipTest, CommitsWhatTheWholeIsrHas) {
  lead({one, two, three});
  fetch(two, 20);
  EXPECT_EQ(high_watermark(), 4);
  fetch(three, 12);
  EXPECT_EQ(high_watermark(), 12);
}

TEST_F(LeadershipTest, CommitsNothingBelowTheMinimumIsrEvenIfMoreIsProposed) {
  lead({one});
  EXPECT_TRUE(fetch(two, 20));
  EXPECT_EQ(high_watermark(), 4);
  commit({one, two});
  EXPECT_EQ(high_watermark(), 20);
}

TEST_F(LeadershipTest, WaitsForAProposedMemberUntilItIsRefused) {
  lead({one, two});
  fetch(two, 20);
  EXPECT_TRUE(fetch(three, 12));
  EXPECT_EQ(proposed(), (NodeIds{one, two, three}));
  EXPECT_EQ(high_watermark(), 12);
  leadership->withdraw(facts.now);
  EXPECT_EQ(high_watermark(), 20);
}

TEST_F(LeadershipTest, WaitsForALaggardUntilTheControllerHasDroppedIt) {
  lead({one, two, three});
  fetch(three, 12);
  facts.now += 10s;
  fetch(two, 20);
  EXPECT_FALSE(leadership->review(facts));
  facts.now += 1ms;
  EXPECT_TRUE(leadership->review(facts));
  EXPECT_EQ(proposed(), (NodeIds{one, two}));
  EXPECT_EQ(high_watermark(), 12);
  commit({one, two});
  EXPECT_EQ(high_watermark(), 20);
}

TEST_F(LeadershipTest, KeepsAFollowerThatIsAlwaysOneFetchBehind) {
  lead({one, two});
  for (int round = 0; round < 10; ++round) {
    facts.now += 4s;
    fetch(two, std::exchange(facts.end, facts.end + 1).value);
    EXPECT_FALSE(leadership->review(facts));
  }
}

TEST_F(LeadershipTest, AdmitsOnlyALiveProcessThatHasAllThatMayBeCommitted) {
  lead({one, two});
  EXPECT_FALSE(fetch(three, 9));
  facts.high_watermark = Offset(15);
  EXPECT_FALSE(fetch(three, 14));
  enrol(three, 6, true);
  EXPECT_FALSE(fetch(three, 15, 6));
  enrol(three, 6);
  EXPECT_FALSE(fetch(three, 15, 5));
  EXPECT_TRUE(fetch(three, 15, 6));
}

TEST_F(LeadershipTest, TakesNoLateFetchOfAnEarlierProcessForWhatItsSuccessorHas) {
  lead({one});
  enrol(two, 6);
  fetch(two, 12, 6);
  commit({one, two});
  fetch(two, 20, 5);
  EXPECT_EQ(high_watermark(), 12);
}

TEST_F(LeadershipTest, AFetchWithAnEpochThatNobodyHasKeepsNoReplicaOut) {
  lead({one});
  enrol(two, 6);
  fetch(two, 20, 1000);
  EXPECT_FALSE(leadership->proposal());
  fetch(two, 20, 6);
  EXPECT_TRUE(leadership->proposal());
}

TEST_F(LeadershipTest, SaysThatItHasRecoveredFromAnUncleanElection) {
  state.leader_recovery = metadata::LeaderRecovery::recovering;
  lead({one});
  EXPECT_TRUE(leadership->review(facts));
  EXPECT_EQ(leadership->proposal()->leader_recovery_state, 0);
}

// Broker 1 holds three records of epoch 1, of which it knows one to be committed.
class PartitionTest : public testing::Test, protected LogHost {
 protected:
  void SetUp() override {
    must(disk.make_directories("/topic-0"));
    partition.emplace(context, PartitionId(), "topic",
                      PartitionLog::create(environment, "/topic-0", {}).value(), [] {});
    partition->apply({.replicas = {one, two}, .leader = two, .leader_epoch = Epoch(3)}, log_config);
    for (const int at : {0, 1, 2}) {
      const BatchHeader header{
          .base_offset = Offset(at), .epoch = Epoch(1), .producer_id = 7, .base_sequence = at};
      must(partition->log().append(make_batch(header, {{"key", "value"}})));
    }
    partition->log().raise_high_watermark(Offset(1));
  }

  const config::NodeConfig config{.node_id = one};
  const Identity identity;
  const std::shared_ptr<const LogConfig> log_config = std::make_shared<LogConfig>();
  Context context{environment, config, identity};
  std::optional<Partition> partition;
};

TEST_F(PartitionTest, AFollowerDropsATailThatItsLeaderStartsTooLateToVouchFor) {
  must(partition->take({.high_watermark = Offset(3), .log_start_offset = Offset(3)}));
  EXPECT_EQ(partition->log().size(), 0);
  EXPECT_EQ(partition->log().end(), Offset(3));
  EXPECT_TRUE(partition->log().producers().producers().empty());
}

TEST_F(PartitionTest, AFollowerKeepsTheProducersOfCommittedRecordsThatAreDeleted) {
  partition->log().raise_high_watermark(Offset(3));
  must(partition->take({.high_watermark = Offset(3), .log_start_offset = Offset(3)}));
  EXPECT_EQ(partition->log().start(), Offset(3));
  EXPECT_TRUE(partition->log().producers().producers().contains(7));
}

TEST_F(PartitionTest, ALeaderAdmitsNoFollowerWhoseWholeLogLiesBeforeItsStart) {
  context.metadata.image.brokers.edit(two).fenced = false;
  partition->apply({.replicas = {one, two}, .isr = {one}, .leader = one, .leader_epoch = Epoch(4)},
                   log_config);
  partition->delete_before(Offset(3));
  partition->on_follower_fetch({two, BrokerEpoch(-1), Offset(3), Offset(0)});
  EXPECT_FALSE(partition->leadership()->proposal());
  partition->on_follower_fetch({two, BrokerEpoch(-1), Offset(3), Offset(3)});
  EXPECT_TRUE(partition->leadership()->proposal());
}

}  // namespace
}  // namespace keelson::broker
