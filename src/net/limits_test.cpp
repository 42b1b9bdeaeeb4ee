#include <future>

#include <gtest/gtest.h>

#include "net/connection_quotas.h"
#include "net/login_thread.h"
#include "net/testing/loop_fixture.h"

namespace keelson::net {
namespace {

using Lane = LoginThread::Lane;

class LoginThreadTest : public testing::LoopTest {
 protected:
  // Returns once the thread is inside a job, which lasts until `release` is set.
  void occupy() {
    std::promise<void> begun;
    const std::future<void> has_begun = begun.get_future();
    blocker = LoginThread::of(loop).run(
        Lane::newcomer,
        [begun = std::move(begun), released = release.get_future()]() mutable {
          begun.set_value();
          released.wait();
          return 0;
        },
        [this](int) { done += "!"; });
    has_begun.wait();
  }

  [[nodiscard]] std::shared_ptr<LoginThread::Job> add(Lane lane, char name) {
    return LoginThread::of(loop).run(
        lane, [this, name] { return worked += name, name; }, [this](char each) { done += each; });
  }

  std::promise<void> release;
  std::shared_ptr<LoginThread::Job> blocker;
  std::string worked;
  std::string done;
};

TEST_F(LoginThreadTest, ServesAVoterBeforeTheCrowdAndOldLoginsBeforeNew) {
  occupy();
  const std::array jobs{add(Lane::newcomer, 'a'), add(Lane::newcomer, 'b'),
                        add(Lane::under_way, 'c'), add(Lane::urgent, 'v')};
  release.set_value();
  run_until([&] { return done.size() == 5; });
  EXPECT_EQ(done, "!vcab");
}

TEST_F(LoginThreadTest, AJobThatIsLetGoLeavesTheQueueOrEndsUnheard) {
  occupy();
  add(Lane::urgent, 'a').reset();
  const auto kept = add(Lane::newcomer, 'b');
  blocker.reset();
  release.set_value();
  run_until([&] { return !done.empty(); });
  EXPECT_EQ(worked, "b");
  EXPECT_EQ(done, "b");
}

class ConnectionQuotasTest : public ::testing::Test {
 protected:
  ConnectionQuotasTest() {
    quotas.add_listener("INNER");
    quotas.add_listener("OUTER");
  }

  int cues = 0;
  ConnectionQuotas quotas{"INNER", [this] { ++cues; }};
  const Instant start = Instant() + 1h;
};

TEST_F(ConnectionQuotasTest, TheProtectedListenerTakesItsRoomFromTheOthers) {
  quotas.set_limits({.all_listeners = {.connections = 2}});
  for (int i = 0; i < 2; ++i) quotas.add("OUTER", "a");
  EXPECT_FALSE(quotas.has_room("OUTER"));
  ASSERT_TRUE(quotas.has_room("INNER"));
  quotas.add("INNER", "b");
  EXPECT_EQ(cues, 1);
  EXPECT_EQ(quotas.excess("OUTER"), 1);
  EXPECT_EQ(quotas.excess("INNER"), 0);
  quotas.add("INNER", "b");
  EXPECT_FALSE(quotas.has_room("INNER"));  // The node's limit is also each listener's default.
}

TEST_F(ConnectionQuotasTest, AnAddressIsCountedOverAllListenersAndMayHaveItsOwnLimit) {
  quotas.set_limits({.per_ip = {.connections = 1}, .connections_by_host = {{"b", 2}}});
  quotas.add("INNER", "a");
  quotas.add("OUTER", "b");
  EXPECT_TRUE(quotas.judge_address("a", start));
  EXPECT_FALSE(quotas.judge_address("b", start));
  quotas.remove("INNER", "a");
  EXPECT_FALSE(quotas.judge_address("a", start));
}

TEST_F(ConnectionQuotasTest, ARateAllowsTenSecondsWorthAtOnceAndThenPausesForUpToAWindow) {
  quotas.set_limits({.all_listeners = {.rate = 4}, .by_listener = {{"INNER", {}}}});
  for (int i = 0; i < 40; ++i) ASSERT_EQ(quotas.pause_before_serving("OUTER", start), 0ms);
  for (const Duration pause : {250ms, 500ms, 750ms, 1000ms, 1000ms}) {
    EXPECT_EQ(quotas.pause_before_serving("OUTER", start), pause);
  }
  EXPECT_EQ(quotas.pause_before_serving("INNER", start), 0ms);
  EXPECT_EQ(quotas.pause_before_serving("OUTER", start + 11s), 0ms);
}

TEST_F(ConnectionQuotasTest, AnAddressPaysOnlyForTheConnectionsThatItGets) {
  quotas.set_limits({.per_ip = {.rate = 1}});
  for (int i = 0; i < 10; ++i) ASSERT_FALSE(quotas.judge_address("a", start));
  for (int i = 0; i < 100; ++i) ASSERT_EQ(quotas.judge_address("a", start + 5s).value().delay, 1s);
  EXPECT_FALSE(quotas.judge_address("b", start + 5s));
  EXPECT_FALSE(quotas.judge_address("a", start + 11s));
}

}  // namespace
}  // namespace keelson::net
