#include "config/broker_config.h"

#include "base/bytes.h"
#include "config/listeners.h"
#include "config/settings_reader.h"

namespace keelson::config {
namespace {

void read_replication(SettingsReader& settings, ReplicationConfig& replication) {
  settings.read("replica.lag.time.max.ms", replication.lag_max, 1);
  settings.read("replica.fetch.wait.max.ms", replication.fetch_wait, 0);
  settings.read("replica.fetch.backoff.ms", replication.fetch_backoff, 0);
  settings.read("replica.socket.timeout.ms", replication.socket_timeout, 1);
  settings.read("replica.fetch.max.bytes", replication.partition_bytes_max, 0);
  settings.read("replica.fetch.response.max.bytes", replication.response_bytes_max, 0);
}

void read_upkeep(SettingsReader& settings, LogUpkeepConfig& upkeep) {
  settings.read("replica.high.watermark.checkpoint.interval.ms", upkeep.checkpoint_interval, 1);
  settings.read("log.retention.check.interval.ms", upkeep.retention_interval, 1);
  settings.read("log.cleaner.backoff.ms", upkeep.cleaner_backoff, 0);
  settings.read("log.cleaner.enable", upkeep.cleaner_enabled);
  settings.read("log.cleaner.dedupe.buffer.size", upkeep.cleaner_bytes_max, 1);
  settings.read("producer.id.expiration.ms", upkeep.producer_id_expiration, 1);
}

void read_groups(SettingsReader& settings, GroupConfig& groups) {
  settings.read("group.initial.rebalance.delay.ms", groups.initial_rebalance_delay, 0);
  settings.read("group.min.session.timeout.ms", groups.session_timeout_min, 0);
  settings.read("group.max.session.timeout.ms", groups.session_timeout_max, 0);
  settings.read("group.max.size", groups.size_max, 1);
  settings.read("offset.metadata.max.bytes", groups.offset_metadata_bytes_max, 0);
  settings.read("offsets.commit.timeout.ms", groups.commit_timeout, 1);
  settings.read("offsets.retention.minutes", groups.offsets_retention, 1, 1min);
  settings.read("offsets.retention.check.interval.ms", groups.offsets_retention_interval, 1);
  settings.read("offsets.topic.num.partitions", groups.partitions, 1);
  settings.read("offsets.topic.segment.bytes", groups.segment_bytes, 1);
  if (const auto factor = settings.integer("offsets.topic.replication.factor", 1, INT16_MAX)) {
    groups.replication_factor = static_cast<std::int16_t>(*factor);
  }
}

}  // namespace

void read_broker(SettingsReader& settings, BrokerConfig& broker) {
  broker.inter_broker_listener = read_inter_broker_listener(settings);
  if (const auto rack = settings.word("broker.rack"); rack && !rack->empty()) broker.rack = *rack;

  settings.read("broker.heartbeat.interval.ms", broker.heartbeat_interval, 1);
  settings.read("initial.broker.registration.timeout.ms", broker.registration_timeout, 0);
  settings.read("controlled.shutdown.enable", broker.controlled_shutdown);
  settings.read("auto.create.topics.enable", broker.auto_create_topics);
  settings.read("fetch.max.bytes", broker.fetch_bytes_max, kibibyte);
  settings.read("max.request.partition.size.limit", broker.described_partitions_max, 1);
  read_replication(settings, broker.replication);
  read_upkeep(settings, broker.upkeep);
  read_groups(settings, broker.groups);
}

}  // namespace keelson::config
