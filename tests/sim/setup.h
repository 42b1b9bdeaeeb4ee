#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/node_config.h"
#include "node/environment.h"
#include "protocol/election_state.h"
#include "sim/scheduler.h"

namespace keelson::sim {

inline const std::string cluster_id = "c2ltdWxhdGVkLWNsdXN0ZQ";
inline const std::string listener_name = "CONTROLLER";

inline constexpr Duration broker_session_timeout = 3s;

inline constexpr NodeId nobody(900);

// The shape of a cluster. Voters have the ids from 1, and observers the ids after them.
struct Setup {
  int voters = 3;
  int observers = 0;
  bool voters_in_log = false;  // kraft.version 1.
  bool changes_voters = false;
  std::optional<NodeId> bad_disk;       // The one machine whose bytes may change or go.
  std::optional<NodeId> misadvertised;  // It advertises the address of `nobody`.
  std::optional<NodeId> misformatted;   // The first voters in the log have it at that address.
  bool bootstrap_aliases = false;       // The settings have other names for the voters' hosts.
  bool fast_failover = true;
  bool fast_fencing = true;
  bool unclean_elections = false;
  bool claims_jvm = false;  // The nodes greet one another as Kafka does.
  std::int32_t segment_bytes = 4096;
  std::int32_t fetch_bytes = 1 << 20;
  std::int64_t snapshot_bytes = 20 << 20;
  std::int64_t retention_bytes = 100 << 20;
  Duration append_linger = 0ms;
  Duration idle_interval = 500ms;
  Duration task_time_max = 30us;
  Duration disk_time_max = 500us;

  static Setup draw(Scheduler& scheduler);
  [[nodiscard]] std::string to_string() const;

  [[nodiscard]] std::vector<NodeId> voter_ids() const;
  [[nodiscard]] std::vector<NodeId> node_ids() const;  // Observers too.
  [[nodiscard]] config::NodeConfig config_of(NodeId id) const;
  [[nodiscard]] static node::Identity identity_of(NodeId id);
  [[nodiscard]] static ReplicaKey key_of(NodeId id) { return {id, identity_of(id).directory_id}; }
  // Writes the zero checkpoint, as `storage format` does.
  [[nodiscard]] Result<> format(storage::Disk& disk, NodeId id) const;
};

}  // namespace keelson::sim
