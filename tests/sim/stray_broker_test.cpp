#include "sim/stray_broker.h"

#include "sim/model_broker.h"
#include "sim/scenario.h"

namespace keelson::sim {
namespace {

using Strays = Scenario;

TEST_F(Strays, HeartbeatsChangeNothingInAHealthyCluster) {
  begin();
  ModelBroker broker(*cluster, NodeId(101), Instant());
  const Epoch first = epoch();
  StrayBroker stray(*cluster, Instant());
  for (int round = 0; round < 8; ++round) stray.require_no_effect();
  EXPECT_TRUE(cluster->ledger().image().is_active(broker.id()));
  EXPECT_EQ(epoch(), first);
}

}  // namespace
}  // namespace keelson::sim
