#include "config/group_keys.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "config/broker_keys.h"
#include "config/values.h"

namespace keelson::config {
namespace {

using enum ValueType;
using Values = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view assignor_key = "streams.assignor.name";

// Skips a count and its unit, as in "12H", if that comes next. The limit on digits keeps the sum
// within what a broker can hold.
bool skip_amount(std::string_view& text, std::string_view unit) {
  const auto digits_in = [](std::string_view rest) {
    return std::min(rest.find_first_not_of("0123456789"), rest.size());
  };
  const std::size_t whole = digits_in(text);
  if (whole == 0 || whole > 13) return false;
  std::string_view rest = text.substr(whole);
  if (unit == "S" && (skip(rest, ".") || skip(rest, ","))) {
    rest.remove_prefix(std::min<std::size_t>(digits_in(rest), 9));
  }
  if (!skip(rest, unit)) return false;
  text = rest;
  return true;
}

// ISO 8601, from days down to nanoseconds.
bool is_duration(std::string_view text) {
  if (!skip(text, "P")) return false;
  const bool has_days = skip_amount(text, "D");
  if (!skip(text, "T")) return has_days && text.empty();
  bool has_time = false;
  for (const std::string_view unit : {"H", "M", "S"}) has_time |= skip_amount(text, unit);
  return has_time && text.empty();
}

Result<> check_offset_reset(std::string_view text) {
  if (text == "earliest" || text == "latest") return {};
  if (std::string_view rest = text; skip(rest, "by_duration:") && is_duration(to_upper(rest))) {
    return {};
  }
  return fail("{} must be earliest, latest, or like by_duration:P1DT12H", quote(text));
}

Result<> check_dead_letter_topic(std::string_view name) {
  if (name.starts_with("__")) return fail("{} is named like an internal topic", quote(name));
  return {};
}

Result<> check_tags(std::string_view tags) {
  const std::vector<std::string_view> items = split_list(tags);
  if (std::set(items.begin(), items.end()).size() < items.size()) return fail("a tag is repeated");
  return check_no_empty_item(tags);
}

// A key that overrides a node's setting, and is named like it but for the "group.".
Key overriding(std::string_view setting, std::int64_t low = 0) {
  Key key = broker_keys().at(setting);
  key.name.remove_prefix(std::string_view("group.").size());
  key.low = low;
  key.synonyms = {{setting}};
  key.read_only = false;
  if (key.type == list) {
    key.extra_check = check_tags;
    key.keeps_repeats = true;  // So that they are refused.
  }
  return key;
}

std::vector<Key> make_group_keys() {
  return {
      overriding("group.consumer.assignment.interval.ms"),
      overriding("group.consumer.assignor.offload.enable"),
      overriding("group.consumer.heartbeat.interval.ms", 1),
      overriding("group.consumer.session.timeout.ms", 1),

      overriding("group.share.assignment.interval.ms"),
      overriding("group.share.assignor.offload.enable"),
      overriding("group.share.delivery.count.limit", 2),
      overriding("group.share.heartbeat.interval.ms", 1),
      overriding("group.share.partition.max.record.locks", 100),
      overriding("group.share.record.lock.duration.ms", 1000),
      overriding("group.share.session.timeout.ms", 1),
      {.name = "share.auto.offset.reset",
       .default_value = "latest",
       .extra_check = check_offset_reset},
      {.name = "share.isolation.level",
       .default_value = "read_uncommitted",
       .choices = {"read_committed", "read_uncommitted"}},
      {"share.renew.acknowledge.enable", boolean, "true"},
      {"errors.deadletterqueue.copy.record.enable", boolean, "false"},
      {.name = "errors.deadletterqueue.topic.name",
       .default_value = "",
       .extra_check = check_dead_letter_topic},

      overriding("group.streams.acceptable.recovery.lag"),
      overriding("group.streams.assignment.interval.ms"),
      overriding("group.streams.assignor.offload.enable"),
      overriding("group.streams.heartbeat.interval.ms", 1),
      overriding("group.streams.initial.rebalance.delay.ms"),
      overriding("group.streams.num.standby.replicas"),
      overriding("group.streams.num.warmup.replicas"),
      overriding("group.streams.rack.aware.assignment.tags"),
      overriding("group.streams.session.timeout.ms", 1),
      overriding("group.streams.task.offset.interval.ms", 1),
      {.name = assignor_key,
       .default_value = "sticky",
       .synonyms = {{"group.streams.assignors", 1, true}}},
  };
}

Result<> check_limits(std::string_view name, std::int64_t value, const Properties& file) {
  if (const Key* min = find_group_limit(name, "min");
      min != nullptr && value < static_number(file, *min)) {
    return fail("{} is below the controller's {}, {}", value, min->name, static_number(file, *min));
  }
  if (const Key* max = find_group_limit(name, "max");
      max != nullptr && value > static_number(file, *max)) {
    return fail("{} is above the controller's {}, {}", value, max->name, static_number(file, *max));
  }
  return {};
}

Result<> check_assignor(std::string_view name, const Properties& file) {
  const std::string listed =
      static_value(file, broker_keys().at("group.streams.assignors")).value();
  // Only a JVM can learn the name of an assignor that is listed by its class.
  const bool lists_a_class = listed.find('.') != std::string::npos;
  if (lists_a_class || std::ranges::count(split_list(listed), name) > 0) return {};
  return fail("{} is not among the controller's group.streams.assignors", quote(name));
}

Result<> check_value(const Key& key, std::string_view text, const Properties& file) {
  const std::string value = TRY(key.parse(text));
  if (key.name == assignor_key) return check_assignor(value, file);
  if (key.type != int32) return {};
  return check_limits(key.name, parse_integer<std::int64_t>(value).value(), file);
}

// The values must be valid by themselves.
Result<> check_session_outlasts_heartbeat(std::string_view protocol, const Values& values,
                                          const Properties& file) {
  const std::string session = fmt::format("{}.session.timeout.ms", protocol);
  const std::string heartbeat = fmt::format("{}.heartbeat.interval.ms", protocol);
  if (!values.contains(session) && !values.contains(heartbeat)) return {};
  const auto number = [&](const std::string& name) {
    const auto own = values.find(name);
    if (own == values.end()) return static_number(file, broker_keys().at("group." + name));
    return parse_integer<std::int64_t>(group_keys().at(name).parse(own->second).value()).value();
  };
  if (number(session) > number(heartbeat)) return {};
  return fail("{}, {}, must exceed {}, {}", session, number(session), heartbeat, number(heartbeat));
}

}  // namespace

const KeyTable& group_keys() {
  static const KeyTable table(make_group_keys());
  return table;
}

const Key* find_group_limit(std::string_view name, std::string_view side) {
  const std::string_view protocol = name.substr(0, name.find('.'));
  name.remove_prefix(protocol.size() + 1);
  skip(name, "num.");
  return broker_keys().find(fmt::format("group.{}.{}.{}", protocol, side, name));
}

Result<> check_group_configs(const Values& values, const Properties& file) {
  for (const auto& [name, text] : values) {
    const Key* key = group_keys().find(name);
    if (key == nullptr) continue;
    if (const Result<> checked = check_value(*key, text, file); !checked) {
      return fail("{}: {}", name, checked.error().message);
    }
  }
  for (const std::string_view protocol : {"consumer", "share", "streams"}) {
    TRY(check_session_outlasts_heartbeat(protocol, values, file));
  }
  return {};
}

}  // namespace keelson::config
