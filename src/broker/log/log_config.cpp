#include "broker/log/log_config.h"

#include <absl/strings/numbers.h>

#include "config/topic_keys.h"
#include "controller/effective_config.h"

namespace keelson::broker {

LogConfig LogConfig::from(const controller::EffectiveConfig& topic) {
  const auto size = [&](std::string_view key) {
    return static_cast<std::size_t>(topic.number(key));
  };
  const auto span = [&](std::string_view key) { return Milliseconds(topic.number(key)); };
  const std::string policy = topic.text("cleanup.policy");
  const std::string codec = topic.text("compression.type");

  LogConfig config{.segment_bytes = size("segment.bytes"),
                   .segment_age = span("segment.ms"),
                   .flush_messages = topic.number("flush.messages"),
                   .flush_age = span("flush.ms"),
                   .deletes = policy.find("delete") != std::string::npos,
                   .compacts = policy.find("compact") != std::string::npos,
                   .compaction_lag_min = span("min.compaction.lag.ms"),
                   .compaction_lag_max = span("max.compaction.lag.ms"),
                   .tombstone_retention = span("delete.retention.ms"),
                   .batch_bytes_max = size("max.message.bytes"),
                   .record_bytes_max = size("max.decompressed.message.bytes"),
                   .compression = parse_compression(codec),
                   .log_append_time = topic.text("message.timestamp.type") == "LogAppendTime",
                   .timestamp_before_max = span("message.timestamp.before.max.ms"),
                   .timestamp_after_max = span("message.timestamp.after.max.ms"),
                   .min_insync_replicas = size(config::min_insync_replicas_key)};

  if (topic.get(config::topic_keys().at("internal.segment.bytes")).value) {  // For tests.
    config.segment_bytes = size("internal.segment.bytes");
  }
  if (topic.number("retention.bytes") >= 0) config.retention_bytes = size("retention.bytes");
  if (span("retention.ms") >= 0ms) config.retention_age = span("retention.ms");
  if (double ratio = 0; absl::SimpleAtod(topic.text("min.cleanable.dirty.ratio"), &ratio)) {
    config.dirty_ratio_min = ratio;
  }
  if (const std::string key = fmt::format("compression.{}.level", codec);
      config::topic_keys().find(key) != nullptr) {
    config.compression_level = static_cast<int>(topic.number(key));
  }
  return config;
}

}  // namespace keelson::broker
