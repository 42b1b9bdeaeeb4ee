#include "sim/scenario.h"

namespace keelson::sim {
namespace {

using Failover = Scenario;

// Each round has other delays and another leader.
class FastFailover : public Scenario, public testing::WithParamInterface<int> {
 protected:
  void expect_rounds_within(std::int64_t millis, auto harm) {
    begin({.voters = GetParam()});
    for (int round = 0; round < 20; ++round) {
      Machine& old = leader();
      const Epoch before = epoch();
      harm(old);
      EXPECT_LE(time_failover_from(old), millis) << "round " << round;
      EXPECT_EQ(epoch().value, before.value + 1) << "round " << round;
      old.kill();
      old.start();
      cluster->run_for(world.scheduler.random().between(1s, 2s));
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Voters, FastFailover, testing::Values(3, 5));

TEST_P(FastFailover, AfterACrash) {
  expect_rounds_within(20, [](Machine& old) { old.kill(); });
}

TEST_P(FastFailover, AfterAStop) {
  expect_rounds_within(15, [](Machine& old) { old.shut_down(); });
}

TEST_P(FastFailover, AfterSilence) {
  expect_rounds_within(300, [](Machine& old) { old.pause(1h); });
}

TEST_F(Failover, WaitsForKafkasTimerWhenTurnedOff) {
  begin({.fast_failover = false});
  leader().pause(1h);
  EXPECT_GE(time_failover_from(leader()), 1500);
}

TEST_F(Failover, LeavesTheSilenceOfAJvmToKafkasTimer) {
  begin({.claims_jvm = true});
  leader().pause(1h);
  const std::int64_t millis = time_failover_from(leader());
  EXPECT_GE(millis, 1900);
  EXPECT_LE(millis, 2100);
}

TEST_F(Failover, AFollowerThatIsCutOffAndReturnsCausesNoElection) {
  begin();
  const Epoch before = epoch();
  for (const Duration span : {300ms, 1000ms, 10'000ms}) {
    cluster->isolate(follower().id());
    cluster->run_for(span);
    world.network.heal();
    cluster->run_for(5s);
  }
  EXPECT_EQ(epoch(), before);
  EXPECT_TRUE(write(leader()));
  EXPECT_TRUE(cluster->run_until(
      [&] { return cluster->all_applied(cluster->ledger().end().offset); }, 100ms));
}

TEST_F(Failover, PausedFollowersDoNotBlameTheLeader) {
  begin();
  const Epoch before = epoch();
  follower().pause(10s);
  cluster->run_for(12s);
  follower(1).pause(1s);
  follower(2).pause(1s);
  cluster->run_for(3s);
  EXPECT_EQ(epoch(), before);
}

TEST_F(Failover, PatienceDoublesAfterAFalseAlarm) {
  begin();
  const auto epochs_lost_to_a_pause = [&] {
    const Epoch before = epoch();
    leader().pause(400ms);
    cluster->run_for(2s);
    return epoch() - before;
  };
  // The first leader learns nothing from its own pause, but alone it cannot unseat the next.
  EXPECT_EQ(epochs_lost_to_a_pause(), 1);
  EXPECT_EQ(epochs_lost_to_a_pause(), 0);
}

TEST_F(Failover, AHeldObserverFetchIsAnsweredWithTheWinner) {
  begin();
  const Epoch before = epoch();
  Machine& survivor = follower(1);
  Machine& slow = follower(2);
  slow.pause(100ms);
  leader().kill();
  cluster->run_for(10ms);
  ASSERT_EQ(survivor.node()->quorum().leader(), std::nullopt);

  const Instant asked = world.scheduler.now();
  const raft::Reply reply =
      ask(survivor,
          raft::Fetch{.epoch = before, .replica = ReplicaKey{NodeId(101)}, .max_wait = 500ms});
  EXPECT_EQ(reply.leader, leader().id());
  EXPECT_GT(reply.epoch, before);
  EXPECT_LT(to_millis(world.scheduler.now() - asked), 200);
}

TEST_F(Failover, ALeaderThatOnlySeemedToResignIsKnownAgainByItsAnswers) {
  begin();
  const Epoch before = epoch();
  const Machine& misled = follower(1);
  ask(misled, raft::EndEpoch{before, leader().id(), {}, {sim::Setup::key_of(misled.id())}});
  ASSERT_EQ(misled.node()->quorum().leader(), std::nullopt);
  cluster->run_for(1s);
  EXPECT_EQ(misled.node()->quorum().leader(), leader().id());
  EXPECT_EQ(epoch(), before);
}

TEST_F(Failover, AnObserverWithTheLeadersOldAddressLearnsTheNewOne) {
  begin({.observers = 1, .voters_in_log = true});
  const Machine& observer = (*cluster)[NodeId(4)];
  const Address old = address_of(NodeId(9));
  ask(observer, raft::BeginEpoch{epoch(), leader().id(), {{listener_name, old.host, old.port}}});
  cluster->run_for(10s);
  EXPECT_EQ(observer.node()->quorum().leader(), leader().id());
}

TEST_F(Failover, ALeaderWhoseDiskStallsResigns) {
  begin();
  leader().stall_disk(1h);
  EXPECT_LE(time_failover_from(leader()), 3000);
}

TEST_F(Failover, ALeaderWhoseControllerThreadStallsResigns) {
  begin();
  leader().stall_controller(1h);
  EXPECT_LE(time_failover_from(leader()), 3000);
}

}  // namespace
}  // namespace keelson::sim
