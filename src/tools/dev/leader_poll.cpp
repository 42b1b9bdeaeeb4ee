#include "tools/dev/leader_poll.h"

#include <algorithm>

#include "raft/wire.h"
#include "tools/describe_quorum.h"

namespace keelson::tools {
namespace {

constexpr Duration interval = 100ms;
constexpr Duration answer_timeout = 1s;
constexpr Duration leaderless_after = 3s;

}  // namespace

LeaderPoll::LeaderPoll(net::EventLoop& loop, std::span<const Address> controllers, Task on_news)
    : loop_(loop), on_news_(std::move(on_news)) {
  for (const Address& address : controllers) {
    Target& target = targets_.emplace_back(loop, address);
    target.ask_again = loop.make_alarm([this, &target] { ask(target); });
    ask(target);
  }
}

std::optional<LeaderPoll::Leader> LeaderPoll::leader() const {
  return loop_.now() - confirmed_at_ < leaderless_after ? latest_ : std::nullopt;
}

bool LeaderPoll::all_have_answered() const {
  return std::ranges::all_of(targets_, &Target::has_answered);
}

void LeaderPoll::ask(Target& target) {
  const auto on_answer = [this, &target](const LinkResult<DescribeQuorumResponse>& response) {
    target.ask_again->set(loop_.now() + interval);
    if (response) {
      target.has_answered = true;
      // A deposed leader that was paused may still claim its old epoch.
      const auto report = to_report(*response, loop_.wall_time());
      if (report && (!latest_ || report->quorum.leader_epoch >= latest_->epoch)) {
        latest_ = {report->quorum.leader_id, report->quorum.leader_epoch};
        confirmed_at_ = loop_.now();
      }
    }
    on_news_();
  };
  target.connection.call(raft::describe_quorum_request(), {.timeout = answer_timeout}, on_answer);
}

}  // namespace keelson::tools
