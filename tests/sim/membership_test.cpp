#include "sim/scenario.h"

namespace keelson::sim {
namespace {

class Membership : public Scenario {
 protected:
  ErrorCode add(NodeId id) {
    const Address address = address_of(id);
    const raft::AddVoter request{sim::Setup::key_of(id),
                                 {{listener_name, address.host, address.port}}};
    return ask(leader(), request).error;
  }
  ErrorCode remove(NodeId id) {
    return ask(leader(), raft::RemoveVoter{sim::Setup::key_of(id)}).error;
  }
  std::size_t voters() { return leader().node()->quorum().voters().size(); }
};

TEST_F(Membership, OnlyANodeThatAnswersIsAdded) {
  begin({.voters = 1, .observers = 2, .voters_in_log = true});
  (*cluster)[NodeId(3)].kill();
  EXPECT_EQ(add(NodeId(3)), ErrorCode::request_timed_out);
  EXPECT_EQ(add(NodeId(2)), ErrorCode::none);
  EXPECT_EQ(add(NodeId(2)), ErrorCode::duplicate_voter);
  EXPECT_EQ(voters(), 2);
  EXPECT_TRUE(write(leader()));
}

TEST_F(Membership, ALeaderThatRemovesItselfHandsOver) {
  begin({.voters_in_log = true});
  const Machine& old = leader();
  EXPECT_EQ(remove(old.id()), ErrorCode::none);
  EXPECT_LT(time_failover_from(old), 50);
  EXPECT_EQ(voters(), 2);
}

// The other voter still needs the old leader's vote, and cannot have it with a shorter log.
TEST_F(Membership, ARemovedLeaderStandsAgainIfOnlyItHasTheRecord) {
  begin({.voters = 2, .voters_in_log = true});
  Machine& old = leader();
  Machine& other = follower();
  Client& client = probes.emplace_back(*cluster, NodeId(2000), "operator");
  client.to(old.id()).call(
      raft::render(raft::RemoveVoter{sim::Setup::key_of(old.id())}, cluster_id), [](auto) {});
  ASSERT_TRUE(cluster->run_until([&] { return voters() == 1; }, 1s));
  other.kill();
  cluster->run_for(100ms);
  old.kill();
  old.start();
  other.start();
  cluster->run_for(10s);
  EXPECT_EQ(&leader(), &other);
  EXPECT_TRUE(write(other));
}

TEST_F(Membership, ALiveVoterStaysWhileAnotherIsDown) {
  begin({.voters_in_log = true});
  const NodeId live = follower(1).id();
  const NodeId down = follower(2).id();
  (*cluster)[down].kill();
  cluster->run_for(1ms);
  for (const NodeId id : {live, leader().id()}) EXPECT_EQ(remove(id), ErrorCode::invalid_request);
  EXPECT_TRUE(write(leader()));

  EXPECT_EQ(remove(down), ErrorCode::none);
  EXPECT_EQ(remove(live), ErrorCode::none);
  EXPECT_TRUE(write(leader()));
}

TEST_F(Membership, ANodeIsNotAddedAtAnothersAddress) {
  begin({.voters = 2, .observers = 1, .voters_in_log = true});
  const Address taken = address_of(follower().id());
  const raft::AddVoter request{sim::Setup::key_of(NodeId(3)),
                               {{listener_name, taken.host, taken.port}}};
  EXPECT_EQ(ask(leader(), request).error, ErrorCode::request_timed_out);
  EXPECT_EQ(voters(), 2);
}

TEST_F(Membership, StaticVotersChangeOnlyAfterAnUpgrade) {
  begin();
  EXPECT_EQ(remove(follower().id()), ErrorCode::unsupported_version);
  leader().upgrade_kraft();
  cluster->run_for(1s);
  EXPECT_EQ(remove(follower().id()), ErrorCode::none);
}

TEST_F(Membership, ANodeBehindTheLogsStartCatchesUpFromASnapshot) {
  begin({.fetch_bytes = 100, .snapshot_bytes = 1000, .retention_bytes = 0});
  Machine& late = follower();
  const Offset left_at = late.node()->quorum().log().end().offset;
  late.kill();
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(write(leader()));
  ASSERT_GT(leader().node()->quorum().log().start(), left_at);

  late.start();
  const Offset end = cluster->ledger().end().offset;
  EXPECT_TRUE(cluster->run_until([&] { return cluster->all_applied(end); }, 5s));
}

}  // namespace
}  // namespace keelson::sim
