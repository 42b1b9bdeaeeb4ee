#pragma once

#include <gtest/gtest.h>

#include "net/event_loop.h"

namespace keelson::net::testing {

// For tests that run a real loop on their own thread.
class LoopTest : public ::testing::Test {
 protected:
  void run_for(Duration span) {
    const auto stop = loop.make_alarm([this] { loop.stop(); });
    stop->set(loop.now() + span);
    loop.run();
  }

  void run_until(Function<bool()> holds) {
    const Instant hung = loop.now() + 30s;
    while (!holds()) {
      ASSERT_LT(loop.now(), hung) << "what the test waits for did not happen";
      run_for(200us);
    }
  }

  EventLoop loop;
};

}  // namespace keelson::net::testing
