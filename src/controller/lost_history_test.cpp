#include "controller/lost_history.h"

#include <gtest/gtest.h>

#include "controller/periodic_tasks.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

class LostHistory : public ::testing::Test, public testing::TestController {
 protected:
  void claim(int id, BrokerEpoch epoch) {
    EXPECT_EQ(submit(BrokerHeartbeatRequest{NodeId(id), epoch}).error_code,
              ErrorCode::stale_broker_epoch);
  }
  void keep_claiming(int id, BrokerEpoch epoch) {
    for (int round = 0; round < 3; ++round) {
      now += 2s;
      claim(id, epoch);
    }
  }

  ErrorCode register_after(int id, BrokerEpoch previous) {
    BrokerRegistrationRequest request = registration(id);
    request.previous_broker_epoch = previous;
    return submit(request).error_code;
  }

  bool writes_no_op() {
    commit(periodic_tasks(config).back().run(context()));
    return !written.empty();
  }

  const BrokerEpoch ahead{next_offset.value + 100};
};

TEST_F(LostHistory, AHeartbeatNowAndThenStopsNothing) {
  for (int round = 0; round < 3; ++round) {
    claim(1, ahead);
    EXPECT_TRUE(writes_no_op());
    now += 1min;
  }
  add_broker(1);
}

TEST_F(LostHistory, ABrokerThatInsistsKeepsTheLogShortUntilItFallsSilent) {
  keep_claiming(1, ahead);
  EXPECT_FALSE(writes_no_op());
  now += 21s;
  EXPECT_TRUE(writes_no_op());
}

TEST_F(LostHistory, TheLogGrowsWhileItIsFarFromTheClaim) {
  const BrokerEpoch far{1'000'000};
  keep_claiming(1, far);
  EXPECT_TRUE(writes_no_op());
  next_offset = Offset(far.value - 5000);
  EXPECT_FALSE(writes_no_op());
}

TEST_F(LostHistory, AClaimToTheIdOfABrokerInServiceStopsNothing) {
  add_broker(1);
  keep_claiming(1, ahead);
  EXPECT_TRUE(writes_no_op());
  EXPECT_FALSE(broker(1).fenced);
}

TEST_F(LostHistory, ARegistrationIsProofAtOnceAndUntilTheBrokerIsEmptied) {
  EXPECT_EQ(register_after(1, ahead), ErrorCode::offset_out_of_range);
  EXPECT_FALSE(writes_no_op());
  EXPECT_EQ(register_after(1, BrokerEpoch(-1)), ErrorCode::none);
  EXPECT_TRUE(writes_no_op());
}

TEST_F(LostHistory, TheProofOutlivesSilenceGrowthAndStrays) {
  keep_claiming(1, ahead);
  now += 1h;
  for (int stray = 1; stray <= 2000; ++stray) claim(stray % 3, ahead + stray);
  next_offset = next_offset + 5000;
  EXPECT_EQ(register_after(1, ahead), ErrorCode::offset_out_of_range);
}

TEST_F(LostHistory, ManyStraysLeaveRoomForAProof) {
  for (int id = 2; id < 2000; ++id) claim(id, ahead);
  keep_claiming(1, ahead);
  next_offset = next_offset + 5000;
  EXPECT_EQ(register_after(1, ahead), ErrorCode::offset_out_of_range);
}

}  // namespace
}  // namespace keelson::controller
