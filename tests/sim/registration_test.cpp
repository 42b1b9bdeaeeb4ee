#include <gtest/gtest.h>

#include "sim/data/data_cluster.h"

namespace keelson::sim {
namespace {

TEST(Registration, AnOutageOfTheQuorumDoesNotCountAsTimeSpentAsADuplicate) {
  World world(1, false);
  DataCluster cluster(world, {.quorum = {.voters = 1, .fast_fencing = false}});
  BrokerMachine& broker = cluster.brokers().front();
  cluster.quorum().run_for(5s);
  broker.kill();
  broker.start();
  cluster.quorum().run_for(500ms);
  ASSERT_FALSE(cluster.is_registered(broker));

  cluster.quorum().leader()->kill();
  cluster.quorum().run_for(2 * cluster.setup().config_of(broker.id()).broker.registration_timeout);
  cluster.quorum().start_all();
  cluster.quorum().run_for(10s);
  EXPECT_EQ(world.story.violation().value_or(""), "");
  EXPECT_TRUE(cluster.is_registered(broker));
}

}  // namespace
}  // namespace keelson::sim
