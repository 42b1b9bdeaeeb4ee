#pragma once

#include <map>
#include <span>
#include <utility>

#include "raft/effects.h"

namespace keelson::raft {

// Where each link dials when its peer does not answer at the usual address.
class Detours {
 public:
  [[nodiscard]] Address current(Link link, const Address& usual) const;

  // The peer has answered at the current address, which is tried first from now on.
  void arrive(Link link, const Address& usual);
  // The request sent at `sent` did not reach the peer. Moves on to the next of its `addresses`,
  // of which the first is the usual one. False once all have failed in a row.
  [[nodiscard]] bool try_next(Link link, std::span<const Address> addresses, Instant sent,
                              Instant now);

 private:
  struct Detour {
    Address current;
    Address last_good;
    std::size_t misses = 0;
    Instant last_miss;
  };

  std::map<std::pair<Link, Address>, Detour> detours_;  // By the usual address.
};

}  // namespace keelson::raft
