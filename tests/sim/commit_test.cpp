#include <deque>

#include "sim/scenario.h"

namespace keelson::sim {
namespace {

using Commit = Scenario;

TEST_F(Commit, AVoteOutlivesACrash) {
  begin();
  Machine& voter = follower();
  const Epoch next = epoch() + 1;
  const NodeId first = leader().id();
  const NodeId second = follower(2).id();
  cluster->isolate(voter.id());
  const auto grants = [&](NodeId candidate) {
    const raft::Vote vote{
        .epoch = next, .candidate = {candidate}, .log_end = {next - 1, Offset(1000)}};
    return std::holds_alternative<raft::Granted>(ask(voter, vote).body);
  };

  EXPECT_TRUE(grants(first));
  voter.lose_power();
  voter.start();
  EXPECT_FALSE(grants(second));
  EXPECT_TRUE(grants(first));
}

TEST_F(Commit, AnInheritedRecordIsNotCommittedByCounting) {
  begin({.fetch_bytes = 1});
  Machine& heir = leader();
  Machine& voter = follower(1);
  follower(2).kill();
  voter.kill();
  EXPECT_FALSE(write(heir));
  cluster->run_for(5s);
  const LogEnd before = cluster->ledger().end();
  const Offset inherited = heir.node()->quorum().log().end().offset;
  ASSERT_GT(inherited, before.offset);

  // The voter gets one batch at a time, so the inherited ones reach a majority first.
  voter.start();
  ASSERT_TRUE(cluster->run_until([&] { return cluster->ledger().end() != before; }, 10s));
  EXPECT_EQ(&leader(), &heir);
  EXPECT_GT(cluster->ledger().end().offset, inherited);
}

TEST_F(Commit, AnOldLeaderThatResumesCommitsNothing) {
  begin();
  Machine& old = leader();
  old.pause(1s);
  time_failover_from(old);
  cluster->isolate(old.id());
  cluster->run_for(1s);
  ASSERT_TRUE(old.node()->quorum().tenure()) << "it should still think that it leads";

  EXPECT_FALSE(write(old));
  world.network.heal();
  cluster->run_for(5s);
  EXPECT_FALSE(cluster->ledger().has_quota("admin-1", 2));
  EXPECT_EQ(old.node()->quorum().leader(), leader().id());
  EXPECT_TRUE(write(leader()));
}

TEST_F(Commit, ConcurrentWritesShareSyncs) {
  constexpr int writers = 50;
  begin({.disk_time_max = 2ms});
  std::deque<Admin> admins;
  int acknowledged = 0;
  const int syncs_before = leader().disk().file_syncs();
  for (int i = 0; i < writers; ++i) {
    admins.emplace_back(*cluster, 2 + i).set_quota(leader().id(), [&](bool written) {
      acknowledged += written ? 1 : 0;
    });
  }
  ASSERT_TRUE(cluster->run_until([&] { return acknowledged == writers; }, 1s));
  EXPECT_LE(leader().disk().file_syncs() - syncs_before, writers / 10);
}

TEST_F(Commit, AcknowledgedWritesOutliveAPowerCutOnEveryNode) {
  begin({.voters_in_log = true});
  ASSERT_TRUE(write(leader()));
  const Offset end = cluster->ledger().end().offset;
  for (Machine& machine : cluster->machines()) machine.lose_power();
  cluster->start_all();
  EXPECT_TRUE(cluster->run_until([&] { return cluster->all_applied(end); }, 5s));
}

TEST_F(Commit, ASlowSnapshotHoldsUpNoWriteAndIsFollowedByARest) {
  begin({.snapshot_bytes = 1, .idle_interval = 10ms});
  const auto newest = [&] { return leader().node()->quorum().log().newest_snapshot(); };
  const auto time_next_snapshot = [&] {
    const Instant start = world.scheduler.now();
    EXPECT_TRUE(cluster->run_until([&, last = newest()] { return newest() != last; }, 10s));
    return world.scheduler.now() - start;
  };
  EXPECT_LT(time_next_snapshot(), 100ms);

  leader().stall_snapshots(1s);
  EXPECT_TRUE(write(leader()));
  EXPECT_GT(time_next_snapshot(), 900ms);
  EXPECT_GT(time_next_snapshot(), 3s);
  EXPECT_LT(time_next_snapshot(), 100ms);
}

TEST_F(Commit, ASnapshotThatFallsDueDuringARestNeedsNoFurtherWrite) {
  begin({.snapshot_bytes = 1, .idle_interval = 0ms});
  cluster->run_for(5s);
  leader().stall_snapshots(1s);
  EXPECT_TRUE(write(leader()));
  EXPECT_TRUE(write(leader()));
  const auto& log = leader().node()->quorum().log();
  EXPECT_TRUE(cluster->run_until([&] { return log.newest_snapshot() == log.end(); }, 10s));
}

}  // namespace
}  // namespace keelson::sim
