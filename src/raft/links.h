#pragma once

#include <map>
#include <optional>

#include "raft/effects.h"

namespace keelson::raft {

// Our outgoing requests: at most one on each link, with a growing pause after failures.
class Links {
 public:
  struct Sent {
    Request request;
    Epoch epoch;
    Instant at;
    Address address;  // The peer's usual one. A detour may have led elsewhere.
    bool may_detour = false;
  };

  explicit Links(Duration retry_backoff) : retry_backoff_(retry_backoff) {}

  [[nodiscard]] bool busy(Link link) const;
  // `never` while it is busy.
  [[nodiscard]] Instant ready_at(Link link) const;

  void open(Link link, Sent sent);
  [[nodiscard]] Sent close(Link link);

  // `at_once` skips the pause, unless the attempt before this one failed too.
  void back_off(Link link, Instant now, bool at_once = false);
  void forgive(Link link);

 private:
  struct State {
    std::optional<Sent> sent;
    int failures = 0;
    Instant ready_at;
  };

  Duration retry_backoff_;
  std::map<Link, State> links_;
};

}  // namespace keelson::raft
