#include <array>

#include "sim/scenario.h"

namespace keelson::sim {
namespace {

class Rejoin : public Scenario, public testing::WithParamInterface<bool> {
 protected:
  // A dynamic voter keeps its directory id if it is formatted with the same initial controllers.
  static sim::Setup of(int voters) {
    return {.voters = voters, .voters_in_log = GetParam(), .bootstrap_aliases = true};
  }

  // Nothing has happened yet, and only the first `running` nodes run.
  void found_with(int running, const sim::Setup& setup) {
    cluster.emplace(world, setup);
    admin.emplace(*cluster, 1);
    for (Machine& machine : cluster->machines()) {
      if (machine.id().value > running) machine.lose_power();
    }
  }
  bool all_catch_up() {
    const Offset end = cluster->ledger().end().offset;
    return cluster->run_until([&] { return cluster->all_applied(end); }, 10s);
  }
};

INSTANTIATE_TEST_SUITE_P(StaticAndDynamic, Rejoin, testing::Bool());

TEST_P(Rejoin, AVoterWithANewDiskHelpsNoStaleOneToWin) {
  begin(of(3));
  Machine& old = leader();
  Machine& wiped = follower(1);
  Machine& stale = follower(2);
  stale.kill();
  ASSERT_TRUE(write(old));
  old.kill();
  wiped.replace_disk();
  for (int life = 0; life < 2; ++life) {
    wiped.lose_power();
    wiped.start();
    stale.start();
    cluster->run_for(100s);
    EXPECT_EQ(cluster->leader(), nullptr);
  }

  old.start();
  EXPECT_TRUE(all_catch_up());
  leader().kill();
  cluster->run_for(1s);
  EXPECT_TRUE(write(leader()));
}

TEST_P(Rejoin, HalfOfTheLogIsNotEnough) {
  sim::Setup setup = of(3);
  setup.fetch_bytes = 1;
  begin(setup);
  Machine& old = leader();
  Machine& wiped = follower(1);
  Machine& stale = follower(2);
  stale.kill();
  ASSERT_TRUE(write(old));
  wiped.replace_disk();
  wiped.start();
  ASSERT_TRUE(cluster->run_until([&] { return wiped.node()->applied().end.offset.value > 2; }, 1s));
  old.kill();
  wiped.lose_power();
  wiped.start();
  stale.start();
  cluster->run_for(10s);
  EXPECT_EQ(cluster->leader(), nullptr);
}

TEST_P(Rejoin, ADeposedLeaderGetsNoSupportFromIt) {
  begin(of(3));
  Machine& deposed = leader();
  cluster->isolate(deposed.id());
  time_failover_from(deposed);
  Machine& successor = leader();
  Machine& wiped = &follower(1) == &deposed ? follower(2) : follower(1);
  successor.kill();
  wiped.replace_disk();
  world.network.heal();
  wiped.start();
  ASSERT_EQ(&leader(), &deposed);
  EXPECT_FALSE(write(deposed));

  successor.start();
  EXPECT_TRUE(all_catch_up());
}

TEST_P(Rejoin, NewDisksDoNotVouchForOneAnother) {
  begin(of(5));
  const std::array others{&follower(1), &follower(2), &follower(3)};
  Machine& deposed = leader();
  for (const Machine* other : others) {
    for (const Machine* cut_off : {&deposed, &follower(4)})
      world.network.block_both_ways(other->id(), cut_off->id());
  }
  time_failover_from(deposed);
  others[0]->kill();
  for (Machine* wiped : {others[1], others[2]}) wiped->replace_disk();
  world.network.heal();
  for (Machine* wiped : {others[1], others[2]}) wiped->start();
  ASSERT_EQ(&leader(), &deposed);
  EXPECT_FALSE(write(deposed));
}

TEST_P(Rejoin, TwoNewDisksFoundNoClusterBesideTheThirdVoter) {
  begin(of(3));
  Machine& survivor = leader();
  for (Machine* wiped : {&follower(1), &follower(2)}) wiped->replace_disk();
  survivor.kill();
  survivor.start();
  survivor.pause(200ms);
  cluster->start_all();
  cluster->run_for(10s);
  EXPECT_EQ(cluster->leader(), nullptr);
}

TEST_P(Rejoin, NewDisksFoundNoClusterOnceABrokerHasShownItsLog) {
  sim::Setup setup = of(3);
  setup.observers = 1;
  begin(setup);
  for (const NodeId id : setup.voter_ids()) (*cluster)[id].replace_disk();
  for (const NodeId id : setup.voter_ids()) {
    (*cluster)[id].start();
    cluster->run_for(5s);
  }
  EXPECT_EQ(cluster->leader(), nullptr);
}

TEST_P(Rejoin, ANewClusterStartsWithTwoOfThreeAndTheThirdVotesLater) {
  found_with(2, of(3));
  cluster->run_for(3s);
  EXPECT_TRUE(write(leader()));
  cluster->start_all();
  EXPECT_TRUE(all_catch_up());
  leader().kill();
  cluster->run_for(1s);
  EXPECT_TRUE(write(leader()));
}

TEST_P(Rejoin, AFounderStillVotesIfTheFirstLeaderDiedBeforeItFetched) {
  found_with(2, of(3));
  ASSERT_TRUE(cluster->run_until([&] { return cluster->leader() != nullptr; }, 3s));
  Machine& first = leader();
  Machine& founder = (*cluster)[NodeId(3 - first.id().value)];
  founder.kill();
  cluster->run_for(100ms);
  first.kill();
  first.start();
  founder.start();
  cluster->run_for(5s);
  EXPECT_TRUE(write(leader()));
}

using StaticPair = Scenario;

TEST_F(StaticPair, TheOtherVoterHasEverythingAndGetsTheVote) {
  begin({.voters = 2});
  Machine& wiped = leader();
  Machine& other = follower();
  ASSERT_TRUE(write(wiped));
  wiped.replace_disk();
  cluster->run_for(5s);
  wiped.start();
  cluster->run_for(5s);
  EXPECT_EQ(&leader(), &other);
  EXPECT_TRUE(write(other));
}

}  // namespace
}  // namespace keelson::sim
