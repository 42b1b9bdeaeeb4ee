#pragma once

#include <string>
#include <vector>

#include "base/address.h"
#include "base/time.h"
#include "raft/voter_set.h"

namespace keelson::raft {

inline constexpr SupportedVersions supported_kraft_versions{0, 1};

struct Settings {
  ReplicaKey self;
  Endpoints endpoints;   // Our own, as advertised.
  std::string listener;  // The one on which we call other nodes.
  std::vector<Address> bootstrap_servers;

  Duration fetch_timeout = 2s;
  Duration election_timeout = 1s;
  Duration election_backoff_max = 1s;
  Duration request_timeout = 2s;
  Duration retry_backoff = 20ms;
  std::size_t fetch_bytes_max = mebibyte;
  std::size_t snapshot_piece_bytes_max = mebibyte;

  // Become a voter unasked, once caught up.
  bool auto_join = false;
  // Act on evidence that the leader is gone, without waiting for the timeouts above.
  bool fast_failover = true;
  // Count a short silence as such evidence.
  bool judge_silence = true;
};

}  // namespace keelson::raft
