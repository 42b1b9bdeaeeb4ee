#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "protocol/common.h"

// The settings of the broker role. Those that a topic can override are in topic_keys.h.
namespace keelson::config {

struct ReplicationConfig {
  Duration lag_max = 30s;
  Duration fetch_wait = 500ms;
  Duration fetch_backoff = 1s;
  Duration socket_timeout = 30s;
  std::int32_t partition_bytes_max = 1 << 20;
  std::int32_t response_bytes_max = 10 << 20;
};

struct LogUpkeepConfig {
  Duration checkpoint_interval = 5s;
  Duration retention_interval = 5min;
  Duration cleaner_backoff = 15s;
  bool cleaner_enabled = true;
  std::int64_t cleaner_bytes_max = 128 << 20;
  Duration producer_id_expiration = 24h;
};

struct GroupConfig {
  Duration initial_rebalance_delay = 3s;
  Duration session_timeout_min = 6s;
  Duration session_timeout_max = 30min;
  std::int32_t size_max = INT32_MAX;
  std::int32_t offset_metadata_bytes_max = 4096;
  Duration commit_timeout = 5s;
  Duration offsets_retention = 7 * 24h;
  Duration offsets_retention_interval = 10min;
  // For when __consumer_offsets is created.
  std::int32_t partitions = 50;
  std::optional<std::int16_t> replication_factor;
  std::int32_t segment_bytes = 100 << 20;
};

struct BrokerConfig {
  // As with a controller's, the two are in the same order.
  std::vector<SecuredListener> listeners;
  std::vector<SecuredListener> advertised_listeners;
  std::string inter_broker_listener = "PLAINTEXT";
  std::optional<std::string> rack;

  Duration heartbeat_interval = 2s;
  Duration registration_timeout = 60s;
  bool controlled_shutdown = true;

  bool auto_create_topics = true;
  std::int32_t fetch_bytes_max = 55 << 20;
  std::int32_t described_partitions_max = 2000;

  ReplicationConfig replication;
  LogUpkeepConfig upkeep;
  GroupConfig groups;
};

class SettingsReader;

// All but the listeners.
void read_broker(SettingsReader& settings, BrokerConfig& broker);

}  // namespace keelson::config
