#include "raft/links.h"

#include <algorithm>

#include "base/invariant.h"

namespace keelson::raft {

bool Links::busy(Link link) const { return ready_at(link) == never; }

Instant Links::ready_at(Link link) const {
  const auto found = links_.find(link);
  if (found == links_.end()) return {};
  return found->second.sent ? never : found->second.ready_at;
}

void Links::open(Link link, Sent sent) {
  INVARIANT(!busy(link), "a second request to node {}", link.peer);
  links_[link].sent = std::move(sent);
}

Links::Sent Links::close(Link link) {
  std::optional<Sent> sent = std::exchange(links_[link].sent, std::nullopt);
  INVARIANT(sent.has_value(), "an answer from node {} to no request", link.peer);
  return *std::move(sent);
}

void Links::back_off(Link link, Instant now, bool at_once) {
  State& state = links_[link];
  const Duration first = std::max<Duration>(retry_backoff_, 1ms);
  const Duration grown = std::min<Duration>(first, 1s) * (1 << std::min(state.failures, 10));
  const Duration pause = std::max(first, std::min<Duration>(grown, 500ms));
  state.ready_at = at_once && state.failures == 0 ? now : now + pause;
  state.failures = std::min(state.failures + 1, 100);
}

void Links::forgive(Link link) {
  if (const auto found = links_.find(link); found != links_.end()) {
    found->second.failures = 0;
    found->second.ready_at = {};
  }
}

}  // namespace keelson::raft
