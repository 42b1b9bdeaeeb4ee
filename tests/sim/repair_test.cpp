#include "node/repair.h"

#include "sim/scenario.h"
#include "storage/file_names.h"
#include "storage/markers.h"

namespace keelson::sim {
namespace {

class Repair : public Scenario {
 protected:
  // Leaves the machine stopped, with a bad byte in its newest batch.
  static void damage(Machine& machine) {
    machine.kill();
    for (const auto& [path, contents] : machine.disk().durable_files()) {
      if (path.ends_with(".log")) machine.flip(std::string(path), contents.size() - 5, 1);
    }
  }
  static bool is_repairing(const Machine& machine) { return machine.node()->quorum().repairing(); }
};

TEST_F(Repair, ADamagedVoterHelpsNoStaleOneToWin) {
  begin();
  Machine& old = leader();
  Machine& damaged = follower(1);
  Machine& stale = follower(2);
  stale.kill();
  ASSERT_TRUE(write(old));
  old.kill();
  damage(damaged);
  for (int life = 0; life < 2; ++life) {
    damaged.lose_power();
    damaged.start();
    stale.start();
    cluster->run_for(10s);
    EXPECT_EQ(cluster->leader(), nullptr);
  }

  old.start();
  const Offset end = cluster->ledger().end().offset;
  EXPECT_TRUE(cluster->run_until([&] { return cluster->all_applied(end); }, 10s));
  leader().kill();
  cluster->run_for(1s);
  EXPECT_TRUE(write(leader()));
}

// With five voters, the leader may yet commit on the strength of an acknowledgement from before.
TEST_F(Repair, EndsAtTheLeadersLogEndAndNotAtItsHighWatermark) {
  begin({.voters = 5, .fetch_bytes = 1});
  Machine& damaged = follower(1);
  for (const int other : {2, 3, 4}) follower(other).kill();
  admin->set_quota(leader().id(), [](bool) {});
  cluster->run_for(100ms);
  const Offset acknowledged = damaged.node()->quorum().log().end().offset;
  ASSERT_GT(acknowledged, leader().node()->quorum().committed());

  damage(damaged);
  damaged.start();
  ASSERT_TRUE(is_repairing(damaged));
  ASSERT_TRUE(cluster->run_until([&] { return !is_repairing(damaged); }, 1s));
  EXPECT_GE(damaged.node()->quorum().log().end().offset, acknowledged);
}

TEST_F(Repair, GoesOnAfterACrashThoughTheOtherVotersAreSetAside) {
  begin({.voters = 1});
  Machine& damaged = leader();
  damage(damaged);
  const config::NodeConfig config = cluster->setup().config_of(damaged.id());
  const storage::Path folder =
      storage::partition_directory(sim::Setup::identity_of(damaged.id()).metadata_dir);
  EXPECT_FALSE(node::survey_and_repair(damaged.disk(), folder, config));
  ASSERT_TRUE(storage::set_repair_marker(damaged.disk(), folder));
  EXPECT_TRUE(node::survey_and_repair(damaged.disk(), folder, config).value().repairing);
}

TEST_F(Repair, ARestartedVoterStillKnowsWhatWasCommitted) {
  begin();
  ASSERT_TRUE(write(leader()));
  Machine& restarted = follower(1);
  cluster->run_for(10ms);
  const Offset committed = restarted.node()->quorum().committed();
  follower(2).kill();
  leader().kill();
  for (int life = 0; life < 2; ++life) {
    cluster->run_for(2s);
    restarted.kill();
    restarted.start();
    EXPECT_EQ(restarted.node()->quorum().committed(), committed);
  }
}

}  // namespace
}  // namespace keelson::sim
