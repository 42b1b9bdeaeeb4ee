#include "base/log.h"
#include "sim/scenario.h"
#include "sim/slips.h"

namespace keelson::sim {
namespace {

class Amnesia : public Scenario {
 protected:
  // In any other run an error in the log is a violation, so no seed may set off a guard.
  Amnesia() {
    log::redirect([this](log::Level level, std::string_view line) {
      if (level == log::Level::error) errors.emplace_back(line);
    });
  }
  ~Amnesia() override {
    log::redirect([](log::Level, std::string_view) {});
    EXPECT_EQ(errors.size(), 1U);
    for (const std::string& line : errors)
      EXPECT_NE(line.find("keelson recover"), std::string::npos);
  }

  raft::Reply fetch(LogEnd position, Offset high_watermark, const Machine* from = nullptr) {
    return ask(from != nullptr ? *from : leader(),
               raft::Fetch{epoch(), ReplicaKey{NodeId(101)}, position, high_watermark, 0ms, 1});
  }
  Offset end() { return leader().node()->quorum().log().end().offset; }

  std::vector<std::string> errors;
};

TEST_F(Amnesia, OnlyACommittedTailIsProof) {
  begin();
  const Epoch earlier = epoch();
  const Offset far = end() + 100;
  leader().shut_down();
  cluster->run_for(1s);
  for (const Offset no_proof : {Offset(-1), Offset(1), Offset(INT64_MAX)})
    EXPECT_TRUE(std::holds_alternative<raft::Diverged>(fetch({earlier, far}, no_proof).body));
  EXPECT_EQ(fetch({earlier, far}, far).error, ErrorCode::offset_out_of_range);
}

TEST_F(Amnesia, TheProofOutlivesTheLogsGrowthButNotTheNodesCopy) {
  begin();
  const LogEnd ahead{epoch(), end() + 3};
  EXPECT_EQ(fetch(ahead, Offset(-1)).error, ErrorCode::broker_not_available);
  cluster->run_for(5s);
  EXPECT_LT(end(), ahead.offset);
  for (int count = 0; count < 5; ++count) ASSERT_TRUE(write(leader()));
  EXPECT_EQ(fetch(ahead, Offset(-1)).error, ErrorCode::broker_not_available);

  EXPECT_EQ(fetch({}, Offset(-1)).error, ErrorCode::none);
  const Offset before = end();
  cluster->run_for(5s);
  EXPECT_GT(end(), before);
}

TEST_F(Amnesia, ANodeThatHasGoneHoldsTheLogBackOnlyForAWhile) {
  begin();
  const LogEnd ahead{epoch(), end() + 3};
  EXPECT_EQ(fetch(ahead, Offset(-1)).error, ErrorCode::broker_not_available);
  cluster->run_for(6min);
  EXPECT_GT(end(), ahead.offset);
  EXPECT_EQ(fetch(ahead, Offset(-1)).error, ErrorCode::broker_not_available);
}

TEST_F(Amnesia, ABrokerThatMayKnowAnotherLeaderOfTheEpochIsToldOfNone) {
  begin();
  const LogEnd ahead{epoch(), end() + 100};
  EXPECT_EQ(fetch(ahead, ahead.offset).leader, std::nullopt);
  const raft::Reply from_follower = fetch(ahead, ahead.offset, &follower());
  EXPECT_EQ(from_follower.leader, std::nullopt);
  EXPECT_EQ(from_follower.error, ErrorCode::broker_not_available);
  EXPECT_EQ(fetch({epoch(), Offset(1)}, Offset(1), &follower()).leader, leader().id());
}

TEST_F(Amnesia, OurOwnBrokerIsToldWhyItIsRefused) {
  begin();
  Client& broker =
      probes.emplace_back(*cluster, NodeId(101), fmt::format("{}101", node::raft_client_prefix));
  await<bool>([&](auto done) {
    broker.to(leader().id()).call(DescribeClusterRequest{}, [done](auto) { done(true); });
  });
  const raft::Reply reply = fetch({epoch(), end() + 100}, Offset(-1));
  EXPECT_EQ(reply.error, ErrorCode::offset_out_of_range);
  EXPECT_EQ(reply.leader, leader().id());
}

using OneHistory = Scenario;

TEST_F(OneHistory, AFirstBatchThatNeverCommittedIsNoSignOfAnother) {
  cluster.emplace(world, sim::Setup());
  admin.emplace(*cluster, 1);
  // Two leaders each write offset 0 and nothing more, and then the first is elected again.
  const auto stop_next_leader = [&]() -> Machine& {
    EXPECT_TRUE(cluster->run_until([&] { return cluster->leader() != nullptr; }, 5s));
    Machine& elected = leader();
    cluster->isolate(elected.id());
    cluster->run_for(10ms);
    elected.kill();
    return elected;
  };
  Machine& first = stop_next_leader();
  Machine& second = stop_next_leader();
  cluster->run_for(10s);
  world.network.heal();
  first.start();
  cluster->run_for(5s);
  ASSERT_EQ(&leader(), &first);
  second.start();
  const Offset end = cluster->ledger().end().offset;
  EXPECT_TRUE(cluster->run_until([&] { return cluster->all_applied(end); }, 5s));
}

// The new log is the longer, and has the same epoch, so the leader can see nothing wrong.
class LateSurvivor : public Scenario {
 protected:
  void expect_to_keep_its_log(const sim::Setup& setup, NodeId id) {
    begin(setup);
    const Epoch old_epoch = epoch();
    Machine& survivor = (*cluster)[id];
    for (Machine& machine : cluster->machines()) machine.kill();
    const std::vector<Bytes> copy = log_of(survivor);

    world.story.start_second_history();
    Cluster formatted(world, setup);
    formatted[id].kill();
    formatted.run_for(20s);
    ASSERT_EQ(formatted.leader()->node()->quorum().epoch(), old_epoch);
    for (int life = 0; life < 2; ++life) {
      survivor.kill();
      survivor.start();
      formatted.run_for(5s);
      EXPECT_EQ(log_of(survivor), copy);
    }
  }
};

TEST_F(LateSurvivor, AnObserverKeepsItsLogAndWaits) {
  expect_to_keep_its_log({.observers = 1}, NodeId(4));
  EXPECT_NE((*cluster)[NodeId(4)].node(), nullptr);
}

TEST_F(LateSurvivor, AVoterKeepsItsLogAndStops) {
  expect_to_keep_its_log({}, NodeId(3));
  EXPECT_EQ((*cluster)[NodeId(3)].node(), nullptr);
}

}  // namespace
}  // namespace keelson::sim
