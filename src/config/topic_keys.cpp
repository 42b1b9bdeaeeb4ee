#include "config/topic_keys.h"

#include "base/text.h"
#include "config/values.h"

namespace keelson::config {
namespace {

using enum ValueType;

constexpr std::int64_t any = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t minute = 60'000;
constexpr std::int64_t hour = 60 * minute;
constexpr std::string_view largest = "9223372036854775807";

Result<> check_gzip_level(std::string_view level) {
  if (level == "0") return fail("the level must be from 1 to 9, or -1 for the default");
  return {};
}

Result<> check_throttled_replicas(std::string_view replicas) {
  const auto is_number = [](std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  const std::vector<std::string_view> items = split_list(replicas);
  if (fmt::to_string(fmt::join(items, "")) == "*") return {};
  for (const std::string_view item : items) {
    const std::size_t colon = item.find(':');
    const bool is_pair = colon != std::string_view::npos && is_number(item.substr(0, colon)) &&
                         is_number(item.substr(colon + 1));
    if (!item.empty() && !is_pair) {
      return fail("{} must be partition:broker, or a * by itself", quote(item));
    }
  }
  return {};
}

Key at_least(std::int64_t low, ValueType type, std::string_view name,
             std::string_view default_value, std::vector<Synonym> synonyms) {
  return {.name = name,
          .type = type,
          .default_value = default_value,
          .low = low,
          .synonyms = std::move(synonyms)};
}

Key up_to(std::int64_t high, Key key) {
  key.high = high;
  return key;
}

Key checked_by(Result<> (*check)(std::string_view), Key key) {
  key.extra_check = check;
  return key;
}

Key flag(std::string_view name, std::vector<Synonym> synonyms = {}) {
  return at_least(any, boolean, name, "false", std::move(synonyms));
}

// The first choice is the default.
Key choice(ValueType type, std::string_view name, std::vector<std::string_view> choices,
           std::string_view synonym) {
  Key key = at_least(any, type, name, choices.front(), {{synonym}});
  key.choices = std::move(choices);
  return key;
}

Key throttled_replicas(std::string_view name) {
  return {.name = name,
          .type = list,
          .default_value = "",
          .extra_check = check_throttled_replicas,
          .keeps_repeats = true};
}

std::vector<Key> make_topic_keys() {
  return {
      // Segments.
      at_least(1 << 20, int32, "segment.bytes", "1073741824", {{"log.segment.bytes"}}),
      at_least(1, int64, "segment.ms", "604800000", {{"log.roll.ms"}, {"log.roll.hours", hour}}),
      at_least(0, int64, "segment.jitter.ms", "0",
               {{"log.roll.jitter.ms"}, {"log.roll.jitter.hours", hour}}),
      at_least(4, int32, "segment.index.bytes", "10485760", {{"log.index.size.max.bytes"}}),
      at_least(0, int32, "index.interval.bytes", "4096", {{"log.index.interval.bytes"}}),
      at_least(1, int64, "flush.messages", largest, {{"log.flush.interval.messages"}}),
      at_least(0, int64, "flush.ms", largest,
               {{"log.flush.interval.ms"}, {"log.flush.scheduler.interval.ms"}}),
      flag("preallocate", {{"log.preallocate"}}),
      {.name = "internal.segment.bytes", .type = int32, .internal = true},

      // Retention and compaction.
      choice(list, "cleanup.policy", {"delete", "compact"}, "log.cleanup.policy"),
      at_least(any, int64, "retention.bytes", "-1", {{"log.retention.bytes"}}),
      at_least(
          -1, int64, "retention.ms", "604800000",
          {{"log.retention.ms"}, {"log.retention.minutes", minute}, {"log.retention.hours", hour}}),
      at_least(0, int64, "file.delete.delay.ms", "60000", {{"log.segment.delete.delay.ms"}}),
      at_least(0, int64, "delete.retention.ms", "86400000", {{"log.cleaner.delete.retention.ms"}}),
      at_least(0, int64, "min.compaction.lag.ms", "0", {{"log.cleaner.min.compaction.lag.ms"}}),
      at_least(1, int64, "max.compaction.lag.ms", largest, {{"log.cleaner.max.compaction.lag.ms"}}),
      up_to(1, at_least(0, float64, "min.cleanable.dirty.ratio", "0.5",
                        {{"log.cleaner.min.cleanable.ratio"}})),

      // Messages.
      at_least(0, int32, "max.message.bytes", "1048588", {{"message.max.bytes"}}),
      up_to(2147483639, at_least(1, int32, "max.decompressed.message.bytes", "2147483639",
                                 {{"max.decompressed.message.bytes"}})),
      choice(string, "message.timestamp.type", {"CreateTime", "LogAppendTime"},
             "log.message.timestamp.type"),
      at_least(0, int64, "message.timestamp.before.max.ms", largest,
               {{"log.message.timestamp.before.max.ms"}}),
      at_least(0, int64, "message.timestamp.after.max.ms", "3600000",
               {{"log.message.timestamp.after.max.ms"}}),
      choice(string, "compression.type",
             {"producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"}, "compression.type"),
      checked_by(check_gzip_level, up_to(9, at_least(-1, int32, "compression.gzip.level", "-1",
                                                     {{"compression.gzip.level"}}))),
      up_to(17, at_least(1, int32, "compression.lz4.level", "9", {{"compression.lz4.level"}})),
      up_to(22,
            at_least(-131072, int32, "compression.zstd.level", "3", {{"compression.zstd.level"}})),
      flag("errors.deadletterqueue.group.enable"),

      // Replication.
      at_least(1, int32, min_insync_replicas_key, "1", {{min_insync_replicas_key}}),
      flag("unclean.leader.election.enable", {{"unclean.leader.election.enable"}}),
      throttled_replicas("leader.replication.throttled.replicas"),
      throttled_replicas("follower.replication.throttled.replicas"),

      // Tiered storage.
      flag("remote.storage.enable"),
      flag("remote.log.copy.disable"),
      flag("remote.log.delete.on.disable"),
      at_least(-2, int64, "local.retention.bytes", "-2", {{"log.local.retention.bytes"}}),
      at_least(-2, int64, "local.retention.ms", "-2", {{"log.local.retention.ms"}}),
      at_least(-1, int64, "remote.copy.lag.bytes", "-1", {{"log.remote.copy.lag.bytes"}}),
      at_least(-1, int64, "remote.copy.lag.ms", "0", {{"log.remote.copy.lag.ms"}}),
  };
}

}  // namespace

const KeyTable& topic_keys() {
  static const KeyTable table(make_topic_keys());
  return table;
}

std::optional<std::string_view> find_zero_retention(const Properties& file) {
  const Key& key = topic_keys().at("retention.ms");
  for (const Synonym& synonym : key.synonyms) {
    const auto text = file.get(synonym.name);
    if (!text) continue;
    if (key.parse_as(synonym, without_comment(*text)).value_or("") == "0") return synonym.name;
    break;
  }
  return std::nullopt;
}

}  // namespace keelson::config
