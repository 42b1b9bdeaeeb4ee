#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/time.h"
#include "config/broker_config.h"
#include "config/properties.h"
#include "config/report.h"
#include "protocol/common.h"

// A node's settings, typed and checked. The defaults are Kafka's, and no duration that is read
// exceeds ten years. docs/configuration.md gives the keys.
namespace keelson::config {

struct Roles {
  bool broker = false;
  bool controller = true;
};

struct QuorumConfig {
  std::map<NodeId, Address> voters;  // Empty if the voter set is in the log.
  std::vector<Address> bootstrap_servers;
  Duration fetch_timeout = 2s;
  Duration election_timeout = 1s;
  Duration election_backoff_max = 1s;
  Duration request_timeout = 2s;
  Duration retry_backoff = 20ms;
  Duration append_linger = 0ms;  // Kafka's default is 25 ms; group commit needs no timer.
  bool fetch_timeout_is_set = false;
  std::int32_t fetch_max_bytes = 1 << 20;
  std::int32_t fetch_snapshot_max_bytes = 1 << 20;
  bool auto_join = false;
  bool fast_failover = true;
};

struct MetadataLogConfig {
  std::int32_t segment_bytes = 1 << 30;
  Duration segment_age = 7 * 24h;
  std::int64_t bytes_between_snapshots = 20 << 20;
  Duration snapshot_interval = 1h;  // Zero turns it off.
  std::optional<std::int64_t> retention_bytes = 100 << 20;
  std::optional<Duration> retention_age = 7 * 24h;
};

struct ControllerConfig {
  Duration broker_session_timeout = 9s;
  bool fast_fencing = true;
  Duration max_idle_interval = 500ms;  // Zero turns it off.
  bool auto_leader_rebalance = true;
  Duration leader_imbalance_check_interval = 300s;
  Duration unclean_election_interval = 5min;
  std::int32_t num_partitions = 1;
  std::int16_t default_replication_factor = 1;
  bool delete_topic_enable = true;
  bool tiered_storage = false;           // Whether topics may turn on remote storage.
  Duration mutation_quota_window = 11s;  // A client may spend this much of its quota at once.
};

struct NetworkConfig {
  std::int32_t request_bytes_max = 100 << 20;
  std::int64_t bytes_in_flight_max = 1 << 30;
  Duration connections_max_idle = 10min;
  std::optional<Address> http_listener;
};

struct AuthorizerConfig {
  bool enabled = false;  // Kafka's StandardAuthorizer. Without it, anybody may do anything.
  std::set<std::string> super_users;
  bool allow_if_no_acl = false;
};

struct TokenConfig {
  std::string secret_key;  // Empty turns delegation tokens off.
  Duration max_lifetime = 7 * 24h;
  Duration renewal_period = 24h;
  Duration expiry_check_interval = 1h;
};

struct NodeConfig {
  NodeId node_id;
  Roles roles;
  std::vector<std::string> log_dirs = {"/tmp/kafka-logs"};
  std::string metadata_log_dir = "/tmp/kafka-logs";

  // Both are in the order of controller.listener.names, with names in upper case. An empty host
  // means every interface in the first, and this machine's name in the second.
  std::vector<SecuredListener> controller_listeners;
  std::vector<SecuredListener> advertised_controller_listeners;
  // The name and the protocol by which controllers are reached: the first of those names.
  SecuredListener quorum_listener{.name = "CONTROLLER"};

  QuorumConfig quorum;
  MetadataLogConfig metadata_log;
  ControllerConfig controller;
  BrokerConfig broker;
  NetworkConfig network;
  AuthorizerConfig authorizer;
  TokenConfig tokens;

  // Whether a listener takes SCRAM logins, so that credentials are needed before there is a leader.
  bool serves_scram = false;

  Properties properties;  // Topic defaults and the settings for security are read from these.
};

// After a fault, the result is good only for finding more of them.
NodeConfig read_node_config(const Properties& properties, Report& report);
// The same, for a caller that has no use for warnings.
[[nodiscard]] Result<NodeConfig> parse_node_config(const Properties& properties);

// Settings that Kafka honours, that we do not, and that would be unsafe to ignore.
void refuse_unsupported(const NodeConfig& config, Report& report);

}  // namespace keelson::config
