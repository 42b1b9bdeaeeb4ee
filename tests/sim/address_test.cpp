#include "sim/scenario.h"

namespace keelson::sim {
namespace {

class WrongAddress : public Scenario {
 protected:
  void lead_with(Machine& wanted) {
    for (int round = 0; round < 10 && &leader() != &wanted; ++round) {
      Machine& old = leader();
      old.shut_down();
      cluster->run_for(1s);
      old.start();
      cluster->run_for(1s);
    }
    ASSERT_EQ(&leader(), &wanted);
  }
  void expect_peace() {
    const Epoch before = epoch();
    cluster->run_for(20s);
    EXPECT_EQ(epoch(), before);
    EXPECT_TRUE(write(leader()));
  }
  Address stored_address(NodeId id) {
    const raft::Voter* voter = leader().node()->quorum().voters().find(id);
    return raft::address_on(voter->endpoints, listener_name).value();
  }
  ErrorCode move(NodeId id, NodeId to) {
    const Address address = address_of(to);
    const raft::Voter entry{
        sim::Setup::key_of(id), {{listener_name, address.host, address.port}}, {0, 1}};
    return ask(leader(), raft::UpdateVoter{epoch(), entry}).error;
  }
};

TEST_F(WrongAddress, AStaticLeaderIsReachedWhereTheSettingsSay) {
  begin({.misadvertised = NodeId(1)});
  lead_with((*cluster)[NodeId(1)]);
  expect_peace();
}

TEST_F(WrongAddress, ASilentOneDelaysNoObserver) {
  world.network.unplug(nobody);
  begin({.observers = 1, .misadvertised = NodeId(2)});
  lead_with((*cluster)[NodeId(2)]);
  Machine& observer = (*cluster)[NodeId(4)];
  observer.replace_disk();
  observer.start();
  EXPECT_TRUE(cluster->run_until([&] { return observer.node()->has_caught_up(); }, 100ms));
}

TEST_F(WrongAddress, ItIsNotStoredForAFollowerOrALeader) {
  begin({.observers = 1, .voters_in_log = true, .misadvertised = NodeId(2)});
  Machine& wrong = (*cluster)[NodeId(2)];
  EXPECT_EQ(stored_address(wrong.id()), address_of(wrong.id()));
  lead_with(wrong);
  expect_peace();
  EXPECT_EQ(stored_address(wrong.id()), address_of(wrong.id()));
  EXPECT_EQ((*cluster)[NodeId(4)].node()->quorum().leader_address(), address_of(wrong.id()));
}

TEST_F(WrongAddress, NorIsOneAtWhichAnotherNodeAnswers) {
  begin({.voters_in_log = true});
  const NodeId moved = follower(1).id();
  const Offset before = leader().node()->quorum().history().last_change();
  EXPECT_EQ(move(moved, follower(2).id()), ErrorCode::request_timed_out);
  cluster->run_for(2s);
  EXPECT_EQ(leader().node()->quorum().history().last_change(), before);
}

TEST_F(WrongAddress, AnUpgradeKeepsTheAddressesThatWork) {
  begin({.misadvertised = NodeId(2)});
  leader().upgrade_kraft();
  cluster->run_for(3s);
  ASSERT_EQ(leader().node()->quorum().history().kraft_version(), 1);
  EXPECT_EQ(stored_address(NodeId(2)), address_of(NodeId(2)));
}

TEST_F(WrongAddress, OneThatWasFormattedInIsCorrectedByItsVoter) {
  begin({.voters_in_log = true, .misformatted = NodeId(3)});
  EXPECT_EQ(stored_address(NodeId(3)), address_of(NodeId(3)));
}

// The voter with the longer log must win, and so must reach the other for its vote.
TEST_F(WrongAddress, VotesFallBackToTheBootstrapServers) {
  begin({.voters_in_log = true, .misadvertised = NodeId(3), .misformatted = NodeId(3)});
  Machine& wrong = (*cluster)[NodeId(3)];
  ASSERT_EQ(stored_address(wrong.id()), address_of(nobody));
  Machine& old = leader();
  ASSERT_NE(&old, &wrong);
  wrong.kill();
  ASSERT_TRUE(write(old));
  old.kill();
  wrong.start();
  cluster->run_for(3s);
  ASSERT_NE(cluster->leader(), nullptr);
  expect_peace();
}

}  // namespace
}  // namespace keelson::sim
