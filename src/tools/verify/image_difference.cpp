#include "tools/verify/image_difference.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "config/client_metrics_keys.h"
#include "config/group_keys.h"
#include "config/topic_keys.h"
#include "protocol/features.h"
#include "protocol/json_printer.h"

namespace keelson::tools {
namespace {

using metadata::ConfigResource;
using metadata::ConfigResourceType;
using metadata::Image;
using metadata::Partition;

template <class Record>
std::string json_of(const Record& record) {
  return to_json(record, Record::schema.versions.max);
}

// Kafka keeps listeners and features in hash maps, and writes them back in any order.
template <class Registration>
Registration sorted(Registration record) {
  std::ranges::sort(record.end_points, {}, &SecuredListener::name);
  std::ranges::sort(record.features, {}, &FeatureRange::name);
  return record;
}

std::string describe_broker(const metadata::Broker& broker) {
  auto record = sorted<RegisterBrokerRecord>(broker);
  if (!record.cordoned_log_dirs) record.cordoned_log_dirs.emplace();
  return json_of(record);
}

std::string describe_controller(const RegisterControllerRecord& record) {
  return json_of(sorted(record));
}

std::string name_of(const metadata::QuotaEntity& entity) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : entity.names) {
    parts.push_back(fmt::format("{} {}", quote(type), name ? quote(*name) : "(default)"));
  }
  return fmt::format("the quota of {}", fmt::join(parts, " and "));
}

std::string_view name_of(ConfigResourceType type) {
  switch (type) {
    case ConfigResourceType::topic:
      return "topic";
    case ConfigResourceType::broker:
      return "broker";
    case ConfigResourceType::client_metrics:
      return "client metrics";
    case ConfigResourceType::group:
      return "group";
    default:
      return "resource";
  }
}

// Kafka 4.4 drops, as it replays, any key that it does not know, except a broker's. The release
// that set such a key keeps it, so a snapshot may rightly have it or lack it.
bool every_kafka_keeps(ConfigResourceType type, std::string_view key) {
  switch (type) {
    case ConfigResourceType::topic:
      return config::topic_keys().find(key) != nullptr;
    case ConfigResourceType::group:
      return config::group_keys().find(key) != nullptr;
    case ConfigResourceType::client_metrics:
      return config::client_metrics_keys().find(key) != nullptr;
    default:
      return true;
  }
}

// Calls `visit(key, ours, theirs)` for each key of either map, with null for a side that lacks it.
template <class Map>
void for_each_pair(const Map& ours, const Map& theirs, auto visit) {
  for (const auto& [key, value] : ours) visit(key, &value, theirs.find(key));
  for (const auto& [key, value] : theirs) {
    if (!ours.contains(key)) visit(key, decltype (&value)(), &value);
  }
}

class Comparison {
 public:
  Comparison(const Image& ours, const Image& theirs) : ours_(ours), theirs_(theirs) {}

  std::vector<std::string> run() && {
    compare_features();
    for_each_pair(ours_.brokers, theirs_.brokers, [&](NodeId id, auto* ours, auto* theirs) {
      compare(fmt::format("broker {}", id), ours, theirs, describe_broker);
    });
    for_each_pair(ours_.controllers, theirs_.controllers, [&](NodeId id, auto* ours, auto* theirs) {
      compare(fmt::format("controller {}", id), ours, theirs, describe_controller);
    });
    compare_topics();
    for_each_pair(ours_.configs, theirs_.configs, [&](const auto& key, auto* ours, auto* theirs) {
      compare_configs(key, ours ? *ours : metadata::ConfigValues(),
                      theirs ? *theirs : metadata::ConfigValues());
    });
    for_each_pair(ours_.client_quotas, theirs_.client_quotas,
                  [&](const auto& entity, auto* ours, auto* theirs) {
                    compare_unseen(name_of(entity), ours, theirs);
                  });
    compare_numbers("the next producer id", ours_.next_producer_id.value_or(0),
                    theirs_.next_producer_id.value_or(0));
    compare_security();
    return std::move(lines_);
  }

 private:
  void compare_features() {
    for (const FeatureRange& known : supported_features()) {
      compare_numbers(known.name, ours_.features.level(known.name),
                      theirs_.features.level(known.name));
    }
  }

  void compare_topics() {
    const auto name = [](const metadata::Topic& topic) {
      return fmt::format("topic {} ({})", quote(topic.name), topic.id);
    };
    for (const auto& [id, ours] : ours_.topics) {
      const metadata::Topic* theirs = theirs_.topics.find(id);
      if (!both_have(name(ours), &ours, theirs)) continue;
      if (ours.name != theirs->name) note(name(ours), quote(ours.name), quote(theirs->name));
      if (ours.partitions != theirs->partitions) compare_partitions(ours, *theirs);
    }
    for (const auto& [id, theirs] : theirs_.topics) {
      if (ours_.topics.find(id) == nullptr) both_have(name(theirs), nullptr, &theirs);
    }
  }

  void compare_partitions(const metadata::Topic& ours, const metadata::Topic& theirs) {
    compare_numbers(fmt::format("the partition count of topic {}", quote(ours.name)),
                    ours.partitions.size(), theirs.partitions.size());
    ours.partitions.for_each([&](std::int32_t index, const Partition& partition) {
      const auto describe = [&](const Partition& each) {
        PartitionRecord record{.partition_id = index, .topic_id = ours.id};
        each.to_record(record);
        // Kafka leaves out what remains from a time when the feature was on.
        if (!theirs_.elr_enabled())
          record.eligible_leader_replicas = record.last_known_elr = std::nullopt;
        return json_of(record);
      };
      const std::optional<Partition> other = theirs.partitions.find(index);
      compare(fmt::format("partition {} of topic {}", index, quote(ours.name)), &partition,
              other ? &*other : nullptr, describe);
    });
  }

  void compare_configs(const ConfigResource& resource, const metadata::ConfigValues& ours,
                       const metadata::ConfigValues& theirs) {
    // Kafka's snapshots can hold the configs of a topic that is gone.
    if (resource.type == ConfigResourceType::topic && ours_.topics.find(resource.name) == nullptr)
      return;
    std::set<std::string_view> keys;
    for (const auto& [key, value] : theirs) keys.insert(key);
    for (const auto& [key, value] : ours) {
      if (every_kafka_keeps(resource.type, key)) keys.insert(key);
    }
    for (const std::string_view key : keys) {
      compare_unseen(fmt::format("the config {} of {} {}", quote(key), name_of(resource.type),
                                 quote(resource.name)),
                     ours_.config(resource, key), theirs_.config(resource, key));
    }
  }

  void compare_security() {
    for_each_pair(ours_.acls, theirs_.acls, [&](const Uuid& id, auto* ours, auto* theirs) {
      compare_unseen(fmt::format("ACL {}", id), ours, theirs);
    });
    for_each_pair(ours_.scram_credentials, theirs_.scram_credentials,
                  [&](const metadata::ScramKey& key, auto* ours, auto* theirs) {
                    compare_unseen(fmt::format("a SCRAM credential of {}", quote(key.user)), ours,
                                   theirs);
                  });
    for_each_pair(ours_.delegation_tokens, theirs_.delegation_tokens,
                  [&](const std::string& id, auto* ours, auto* theirs) {
                    compare_unseen(fmt::format("delegation token {}", quote(id)), ours, theirs);
                  });
  }

  template <class T>
  void compare(const std::string& subject, const T* ours, const T* theirs, auto describe) {
    if (!both_have(subject, ours, theirs) || *ours == *theirs) return;
    const std::string replayed = describe(*ours);
    const std::string written = describe(*theirs);
    if (replayed != written) note(subject, replayed, written);
  }

  void compare_numbers(const std::string& subject, std::int64_t ours, std::int64_t theirs) {
    if (ours != theirs) note(subject, std::to_string(ours), std::to_string(theirs));
  }

  // For values that may be secret.
  template <class T>
  void compare_unseen(const std::string& subject, const T* ours, const T* theirs) {
    if (both_have(subject, ours, theirs) && *ours != *theirs) {
      lines_.push_back(subject + " has another value in the snapshot");
    }
  }

  bool both_have(const std::string& subject, const void* ours, const void* theirs) {
    if (ours == nullptr) lines_.push_back(subject + " is only in the snapshot");
    if (theirs == nullptr) lines_.push_back(subject + " is missing from the snapshot");
    return ours != nullptr && theirs != nullptr;
  }

  void note(std::string_view subject, std::string_view ours, std::string_view theirs) {
    lines_.push_back(
        fmt::format("{} replays as {}, but the snapshot has {}", subject, ours, theirs));
  }

  const Image& ours_;
  const Image& theirs_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> differences(const Image& replayed, const Image& snapshot) {
  return Comparison(replayed, snapshot).run();
}

}  // namespace keelson::tools
