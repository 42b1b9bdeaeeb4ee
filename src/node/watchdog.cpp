#include "node/watchdog.h"

#include <algorithm>

namespace keelson::node {
namespace {

constexpr int checks_per_limit = 4;

}  // namespace

Watchdog::Watchdog(Loop& loop, Executor& watched, Duration limit, Task on_stall)
    : loop_(loop),
      watched_(watched),
      period_(std::max<Duration>(limit / checks_per_limit, 10ms)),
      on_stall_(std::move(on_stall)),
      alarm_(loop.make_alarm([this] { check(); })) {
  alarm_->set(loop_.now() + period_);
}

void Watchdog::check() {
  alarm_->set(loop_.now() + period_);
  if (checks_unanswered_ == 0) {
    watched_.post([this] { loop_.post([this] { checks_unanswered_ = 0; }); });
  }
  if (progressed_.exchange(false)) checks_unanswered_ = 0;
  if (checks_unanswered_++ >= checks_per_limit) on_stall_();
}

}  // namespace keelson::node
