#include "metadata/replay.h"

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include "base/text.h"
#include "protocol/features.h"

namespace keelson::metadata {
namespace {

template <class T, class... Candidates>
concept OneOf = (std::same_as<T, Candidates> || ...);

// Sets or removes one value in a map of maps, which never keeps an empty inner map.
template <class Key, class Values, class Value>
void set_or_remove(PersistentMap<Key, Values>& owners, const Key& owner, const std::string& name,
                   const std::optional<Value>& value) {
  Values& values = owners.edit(owner);
  if (value) {
    values.insert_or_assign(name, *value);
  } else {
    values.erase(name);
  }
  if (values.empty()) owners.erase(owner);
}

bool has_stored_configs(ConfigResourceType type) {
  using enum ConfigResourceType;
  return type == topic || type == broker || type == client_metrics || type == group;
}

// One overload for each type of record. Each checks all that can fail before it changes anything.
class Replayer {
 public:
  Replayer(Image& image, Offset offset) : image_(image), offset_(offset) {}

  Result<> operator()(const FeatureLevelRecord& record) {
    if (record.name == feature::kraft_version) return {};
    TRY(check_supported(record));
    Features& features = image_.features;
    if (features.level(record.name) == record.feature_level) return {};
    if (record.name == feature::metadata_version) {
      features.metadata_version = metadata_version_at(record.feature_level);
    } else if (record.feature_level == 0) {
      features.levels.edit().erase(record.name);
    } else {
      features.levels.edit()[record.name] = record.feature_level;
    }
    features.changed_at = offset_;
    return {};
  }

  Result<> operator()(const RegisterBrokerRecord& record) {
    TRY(check_listeners(record.end_points));
    return store(Broker{record, offset_});
  }

  Result<> operator()(const BrokerRegistrationChangeRecord& change) {
    Broker broker = *TRY(registered(change.broker_id, change.broker_epoch));
    if (change.fenced < -1 || change.fenced > 1) {
      return fail("{} is not a change of fencing", change.fenced);
    }
    if (change.in_controlled_shutdown < 0 || change.in_controlled_shutdown > 1) {
      return fail("{} is not a change of controlled shutdown", change.in_controlled_shutdown);
    }
    if (change.fenced != 0) broker.fenced = change.fenced > 0;
    if (change.in_controlled_shutdown != 0) broker.in_controlled_shutdown = true;
    if (!change.log_dirs.empty()) broker.log_dirs = change.log_dirs;
    if (change.cordoned_log_dirs) broker.cordoned_log_dirs = change.cordoned_log_dirs;
    return store(std::move(broker));
  }

  template <OneOf<FenceBrokerRecord, UnfenceBrokerRecord> Record>
  Result<> operator()(const Record& record) {
    TRY(registered(record.id, record.epoch));
    image_.brokers.edit(record.id).fenced = std::same_as<Record, FenceBrokerRecord>;
    return {};
  }

  Result<> operator()(const UnregisterBrokerRecord& record) {
    TRY(registered(record.broker_id, record.broker_epoch));
    release_directories(record.broker_id);
    image_.brokers.erase(record.broker_id);
    return {};
  }

  Result<> operator()(const RegisterControllerRecord& record) {
    TRY(check_listeners(record.end_points));
    image_.controllers.edit(record.controller_id) = record;
    return {};
  }

  Result<> operator()(const UnregisterControllerRecord& record) {
    if (!image_.controllers.contains(record.controller_id)) {
      return fail("controller {} is not registered", record.controller_id);
    }
    image_.controllers.erase(record.controller_id);
    return {};
  }

  Result<> operator()(const TopicRecord& record) {
    if (image_.topics.find(record.name) != nullptr) {
      return fail("topic {} already exists", quote(record.name));
    }
    image_.topics.add(record.topic_id, record.name);
    return {};
  }

  Result<> operator()(const RemoveTopicRecord& record) {
    const Topic* removed = image_.topics.find(record.topic_id);
    if (removed == nullptr) return no_topic(record.topic_id);
    image_.configs.erase({ConfigResourceType::topic, removed->name});
    image_.topics.erase(record.topic_id);
    return {};
  }

  Result<> operator()(const PartitionRecord& record) {
    PartitionTable* partitions = image_.topics.edit_partitions(record.topic_id);
    if (partitions == nullptr) return no_topic(record.topic_id);
    const Result<Partition> partition = Partition::from_record(record);
    if (!partition) return tl::unexpected(partition.error());
    partitions->set(record.partition_id, *partition);
    return {};
  }

  Result<> operator()(const PartitionChangeRecord& change) {
    PartitionTable* partitions = image_.topics.edit_partitions(change.topic_id);
    if (partitions == nullptr) return no_topic(change.topic_id);
    std::optional<Partition> partition = partitions->find(change.partition_id);
    if (!partition) {
      return fail("topic {} has no partition {}", quote(image_.topics.find(change.topic_id)->name),
                  change.partition_id);
    }
    TRY(partition->apply(change));
    partitions->set(change.partition_id, *partition);
    return {};
  }

  Result<> operator()(const ClearElrRecord& record) {
    const Topics before = image_.topics;  // Stays still while we walk it.
    if (record.topic_name.empty()) {
      for (const auto& [id, each] : before) clear_elr(each);
      return {};
    }
    const Topic* named = before.find(record.topic_name);
    if (named == nullptr) return fail("there is no topic {}", quote(record.topic_name));
    clear_elr(*named);
    return {};
  }

  Result<> operator()(const ConfigRecord& record) {
    const ConfigResource resource{ConfigResourceType{record.resource_type}, record.resource_name};
    if (resource.type == ConfigResourceType::broker && !resource.name.empty() &&
        !parse_integer<std::int32_t>(resource.name)) {
      return fail("{} is not a broker id", quote(resource.name));
    }
    // Kafka 4.4 drops the keys that it does not know. We keep them, since brokers of another
    // release may act on them, as those of 3.9 do on message.downconversion.enable.
    if (has_stored_configs(resource.type)) {
      set_or_remove(image_.configs, resource, record.name, record.value);
    }
    return {};
  }

  Result<> operator()(const ClientQuotaRecord& record) {
    set_or_remove(image_.client_quotas, QuotaEntity::from_parts(record.entity), record.key,
                  record.remove ? std::nullopt : std::optional(record.value));
    return {};
  }

  Result<> operator()(const ProducerIdsRecord& record) {
    if (image_.next_producer_id >= record.next_producer_id) {
      return fail("the next producer id {} is not above {}", record.next_producer_id,
                  *image_.next_producer_id);
    }
    image_.next_producer_id = record.next_producer_id;
    return {};
  }

  Result<> operator()(const AccessControlEntryRecord& record) {
    const AclBinding binding = AclBinding::from_record(record);
    if (const Uuid* id = image_.acl_ids.find(binding); id != nullptr && *id != record.id) {
      return fail("ACL {} repeats ACL {}", record.id, *id);
    }
    if (image_.acls.contains(record.id)) TRY((*this)(RemoveAccessControlEntryRecord{record.id}));
    image_.acls.edit(record.id) = binding;
    image_.acl_ids.edit(binding) = record.id;
    image_.acl_index.add(binding);
    return {};
  }

  Result<> operator()(const RemoveAccessControlEntryRecord& record) {
    const AclBinding* binding = image_.acls.find(record.id);
    if (binding == nullptr) return fail("there is no ACL {}", record.id);
    image_.acl_ids.erase(*binding);
    image_.acl_index.remove(*binding);
    image_.acls.erase(record.id);
    return {};
  }

  Result<> operator()(const UserScramCredentialRecord& record) {
    image_.scram_credentials.edit({record.name, record.mechanism}) = record;
    return {};
  }

  Result<> operator()(const RemoveUserScramCredentialRecord& record) {
    const ScramKey key{record.name, record.mechanism};
    if (!image_.scram_credentials.contains(key)) {
      return fail("user {} has no credential for mechanism {}", quote(key.user), key.mechanism);
    }
    image_.scram_credentials.erase(key);
    return {};
  }

  Result<> operator()(const DelegationTokenRecord& record) {
    image_.delegation_tokens.edit(record.token_id) = record;
    return {};
  }

  Result<> operator()(const RemoveDelegationTokenRecord& record) {
    image_.delegation_tokens.erase(record.token_id);
    return {};
  }

  template <OneOf<NoOpRecord, ZkMigrationStateRecord> Record>
  Result<> operator()(const Record& /*record*/) {
    return {};
  }

  template <OneOf<BeginTransactionRecord, EndTransactionRecord, AbortTransactionRecord> Record>
  Result<> operator()(const Record& /*record*/) {
    return fail("a snapshot cannot hold a transaction marker");
  }

 private:
  static Result<> check_supported(const FeatureLevelRecord& record) {
    const VersionRange supported = supported_levels(record.name);
    if (supported.contains(record.feature_level)) return {};
    if (record.name != feature::metadata_version) {
      return fail(
          "feature {} is at level {}, but Keelson supports {} to {}; use a release that "
          "supports it",
          quote(record.name), record.feature_level, supported.min, supported.max);
    }
    return fail(
        "metadata.version is at level {}, but Keelson supports {} (Kafka {}) to {} (Kafka "
        "{}); {}",
        record.feature_level, supported.min, to_string(MetadataVersion::oldest), supported.max,
        to_string(MetadataVersion::latest),
        record.feature_level < supported.min ? "upgrade it with Kafka first"
                                             : "use a newer Keelson");
  }

  [[nodiscard]] Result<const Broker*> registered(NodeId id, BrokerEpoch epoch) const {
    const Broker* broker = image_.brokers.find(id);
    if (broker == nullptr) return fail("broker {} is not registered", id);
    if (broker->broker_epoch != epoch) {
      return fail("broker {} has epoch {}, not {}", id, broker->broker_epoch, epoch);
    }
    return broker;
  }

  static Result<> no_topic(const Uuid& id) { return fail("there is no topic with id {}", id); }

  Result<> store(Broker broker) {
    const NodeId id = broker.broker_id;
    for (const Uuid& directory : broker.log_dirs) {
      const NodeId* owner = image_.directory_owners.find(directory);
      if (owner != nullptr && *owner != id) {
        return fail("directory {} belongs to broker {}, not {}", directory, *owner, id);
      }
    }
    release_directories(id);
    for (const Uuid& directory : broker.log_dirs) image_.directory_owners.edit(directory) = id;
    std::ranges::sort(broker.log_dirs);
    if (broker.cordoned_log_dirs) std::ranges::sort(*broker.cordoned_log_dirs);
    image_.brokers.edit(id) = std::move(broker);
    return {};
  }

  void release_directories(NodeId id) {
    if (const Broker* broker = image_.brokers.find(id)) {
      for (const Uuid& directory : broker->log_dirs) image_.directory_owners.erase(directory);
    }
  }

  void clear_elr(const Topic& cleared) {
    cleared.partitions.for_each([&](std::int32_t index, const Partition& partition) {
      if (partition.elr.empty() && partition.last_known_elr.empty()) return;
      Partition changed = partition;
      changed.elr.clear();
      changed.last_known_elr.clear();
      ++changed.partition_epoch;
      image_.topics.edit_partitions(cleared.id)->set(index, changed);
    });
  }

  Image& image_;
  Offset offset_;
};

bool may_come_first(const MetadataRecord& record) {
  return std::holds_alternative<FeatureLevelRecord>(record) ||
         std::holds_alternative<NoOpRecord>(record);
}

}  // namespace

Result<> replay(Image& image, const MetadataRecord& record, Offset offset) {
  const Result<> replayed = image.metadata_version() || may_come_first(record)
                                ? std::visit(Replayer(image, offset), record)
                                : fail("no metadata.version comes before it");
  if (replayed) return {};
  return fail("cannot replay the {} at offset {}: {}", schema_of(record).name, offset,
              replayed.error().message);
}

}  // namespace keelson::metadata
