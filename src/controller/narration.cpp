#include "controller/narration.h"

#include <algorithm>

#include "base/text.h"
#include "config/broker_keys.h"
#include "protocol/features.h"
#include "security/acl_names.h"
#include "security/scram.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResourceType;
using metadata::Image;
using metadata::Partition;
using Told = std::optional<Change>;

// Quotes only what could be misread.
std::string word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._-:*").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const bool is_short = !text.empty() && text.size() < 256;
  return is_short && std::ranges::all_of(text, is_plain) ? std::string(text) : quote(text);
}

std::string words(const NodeIds& brokers) {
  return brokers.empty() ? "none" : fmt::format("{}", fmt::join(brokers, ","));
}

std::string words(std::optional<NodeId> broker) {
  return broker ? words(NodeIds{*broker}) : "none";
}

template <class... Args>
Change say(fmt::format_string<Args...> format, Args&&... args) {
  return {.text = fmt::format(format, std::forward<Args>(args)...)};
}

Change of_broker(NodeId id, std::string_view what) {
  return {.text = fmt::format("broker {} {}", id, what), .brokers = {id}};
}

Change of_topic(const std::string& name, std::string_view what) {
  return {.text = fmt::format("topic {} {}", word(name), what), .topic = name};
}

Change of_partition(const metadata::Topic& topic, std::int32_t index, std::string_view what,
                    NodeIds brokers) {
  return {fmt::format("{}-{} {}", word(topic.name), index, what), topic.name, index,
          std::move(brokers)};
}

std::string describe(const metadata::AclBinding& acl) {
  using namespace security;
  return fmt::format("{} {} from {} to {} on {} {} {}",
                     name_of(permission_names, acl.permission_type), word(acl.principal),
                     word(acl.host), name_of(operation_names, acl.operation),
                     name_of(pattern_type_names, acl.pattern_type),
                     name_of(resource_type_names, acl.resource_type), word(acl.resource_name));
}

// Tells the most important list that has changed, since the others follow from it.
Told tell_change(const metadata::Topic& topic, std::int32_t index, const Partition& before,
                 const Partition& after) {
  std::vector<std::string> parts;
  NodeIds involved;
  const auto compare = [&](std::string_view label, const NodeIds& old, const NodeIds& now) {
    if (old == now) return;
    parts.push_back(fmt::format("{} {} → {}", label, words(old), words(now)));
    for (const NodeIds* list : {&old, &now}) {
      for (const NodeId id : *list) {
        if (metadata::contains(old, id) != metadata::contains(now, id)) involved.push_back(id);
      }
    }
  };
  const auto leader_of = [](const Partition& state) {
    return state.leader ? NodeIds{*state.leader} : NodeIds();
  };
  compare("leader", leader_of(before), leader_of(after));
  compare("replicas", before.replicas, after.replicas);
  if (parts.empty()) compare("ISR", before.isr, after.isr);
  if (parts.empty()) compare("ELR", before.elr, after.elr);
  if (parts.empty())
    compare("replicas to remove", before.removing_replicas, after.removing_replicas);
  // A broker with several directories reports the one that it has chosen for each new replica.
  const auto stays = [](const Uuid& old, const Uuid& now) {
    return old.is_reserved() || old == now;
  };
  if (parts.empty() && !std::ranges::equal(before.directories, after.directories, stays)) {
    parts.emplace_back("has a replica in another directory");
  }
  if (parts.empty()) return {};
  return of_partition(topic, index, fmt::format("{}", fmt::join(parts, ", ")), std::move(involved));
}

class Narrator {
 public:
  explicit Narrator(const Image& before) : image_(before) {}

  Told operator()(const RegisterBrokerRecord& record) const {
    const metadata::Broker* known = image_.brokers.find(record.broker_id);
    const bool restarted = known != nullptr && known->incarnation_id != record.incarnation_id;
    return of_broker(record.broker_id,
                     fmt::format("{}registered with epoch {}", restarted ? "restarted, and " : "",
                                 record.broker_epoch));
  }
  Told operator()(const UnregisterBrokerRecord& record) const {
    return of_broker(record.broker_id, "was unregistered");
  }
  Told operator()(const FenceBrokerRecord& record) const {
    return of_broker(record.id, "was fenced");
  }
  Told operator()(const UnfenceBrokerRecord& record) const {
    return of_broker(record.id, "was unfenced");
  }
  Told operator()(const BrokerRegistrationChangeRecord& record) const {
    const NodeId id = record.broker_id;
    const metadata::Broker* known = image_.brokers.find(id);
    if (known == nullptr || (record.fenced > 0 && known->fenced)) return {};
    if (record.fenced != 0) return of_broker(id, record.fenced > 0 ? "was fenced" : "was unfenced");
    if (record.in_controlled_shutdown > 0) return of_broker(id, "began to shut down");
    if (!record.log_dirs.empty()) return of_broker(id, "lost a log directory");
    const std::vector<Uuid> none;
    const std::vector<Uuid> cordoned = record.cordoned_log_dirs.value_or(none);
    if (cordoned == known->cordoned_log_dirs.value_or(none)) return {};
    return of_broker(id, fmt::format("has {} cordoned directories", cordoned.size()));
  }
  Told operator()(const RegisterControllerRecord& record) const {
    return say("controller {} registered", record.controller_id);
  }
  Told operator()(const UnregisterControllerRecord& record) const {
    return say("controller {} was unregistered", record.controller_id);
  }

  Told operator()(const TopicRecord& record) const { return of_topic(record.name, "was created"); }
  Told operator()(const RemoveTopicRecord& record) const {
    const metadata::Topic* topic = image_.topics.find(record.topic_id);
    return topic != nullptr ? Told(of_topic(topic->name, "was deleted")) : std::nullopt;
  }
  Told operator()(const PartitionRecord& record) const {
    const metadata::Topic* topic = image_.topics.find(record.topic_id);
    if (topic == nullptr) return {};
    return of_partition(*topic, record.partition_id,
                        fmt::format("was created on {}, with the leader {}", words(record.replicas),
                                    words(unless_negative(record.leader))),
                        record.replicas);
  }
  Told operator()(const PartitionChangeRecord& record) const {
    const metadata::Topic* topic = image_.topics.find(record.topic_id);
    const auto before =
        topic != nullptr ? topic->partitions.find(record.partition_id) : std::nullopt;
    std::optional<Partition> after = before;
    if (!after || !after->apply(record)) return {};
    return tell_change(*topic, record.partition_id, *before, *after);
  }
  Told operator()(const ClearElrRecord& record) const {
    if (record.topic_name.empty()) return say("every ELR was cleared");
    return of_topic(record.topic_name, "had its ELRs cleared");
  }

  Told operator()(const ConfigRecord& record) const {
    const auto type = static_cast<ConfigResourceType>(record.resource_type);
    const config::Key* key = config::find_broker_key(record.name);
    const bool is_secret = type == ConfigResourceType::broker &&
                           (key == nullptr || key->type == config::ValueType::password);
    const std::string what = !record.value
                                 ? fmt::format("had {} removed", word(record.name))
                                 : fmt::format("has {}={}", word(record.name),
                                               is_secret ? "[hidden]" : word(*record.value));
    if (type == ConfigResourceType::topic) return of_topic(record.resource_name, what);
    if (type != ConfigResourceType::broker) {
      return say("{} {} {}", type == ConfigResourceType::group ? "group" : "metrics subscription",
                 word(record.resource_name), what);
    }
    const auto id = parse_integer<std::int32_t>(record.resource_name);
    return id ? of_broker(NodeId(*id), what) : say("the brokers' default {}", what);
  }
  Told operator()(const ClientQuotaRecord& record) const {
    std::vector<std::string> names;
    for (const auto& [type, name] : record.entity) {
      names.push_back(name ? fmt::format("{} {}", word(type), word(*name))
                           : "the default " + word(type));
    }
    if (record.remove)
      return say("{} had its {} removed", fmt::join(names, " with "), word(record.key));
    return say("{} has {}={}", fmt::join(names, " with "), word(record.key), record.value);
  }
  Told operator()(const FeatureLevelRecord& record) const {
    const auto version = record.name == feature::metadata_version
                             ? metadata_version_at(record.feature_level)
                             : std::nullopt;
    return say("{} → {}", word(record.name),
               version ? to_string(*version) : fmt::to_string(record.feature_level));
  }
  Told operator()(const ProducerIdsRecord& record) const {
    return of_broker(record.broker_id,
                     fmt::format("took the producer ids up to {}", record.next_producer_id - 1));
  }

  Told operator()(const AccessControlEntryRecord& record) const {
    return say("an ACL was added: {}", describe(metadata::AclBinding::from_record(record)));
  }
  Told operator()(const RemoveAccessControlEntryRecord& record) const {
    const metadata::AclBinding* acl = image_.acls.find(record.id);
    return acl != nullptr ? Told(say("an ACL was removed: {}", describe(*acl))) : std::nullopt;
  }
  Told operator()(const UserScramCredentialRecord& record) const {
    return say("user {} has a new {} password", word(record.name),
               security::scram_mechanism_name(record.mechanism));
  }
  Told operator()(const RemoveUserScramCredentialRecord& record) const {
    return say("user {} had its {} password removed", word(record.name),
               security::scram_mechanism_name(record.mechanism));
  }
  Told operator()(const DelegationTokenRecord& record) const {
    const bool is_known = image_.delegation_tokens.contains(record.token_id);
    return say("a delegation token of {} {}", word(record.owner),
               is_known ? "has a new expiry" : "was issued");
  }
  Told operator()(const RemoveDelegationTokenRecord& /*record*/) const {
    return say("a delegation token was removed");
  }

  Told operator()(const AbortTransactionRecord& /*record*/) const {
    return say("an unfinished transaction was undone");
  }
  Told operator()(const BeginTransactionRecord& /*record*/) const { return {}; }
  Told operator()(const EndTransactionRecord& /*record*/) const { return {}; }
  Told operator()(const NoOpRecord& /*record*/) const { return {}; }
  Told operator()(const ZkMigrationStateRecord& /*record*/) const { return {}; }

 private:
  const Image& image_;
};

}  // namespace

std::optional<Change> narrate(const Image& before, const MetadataRecord& record) {
  return std::visit(Narrator(before), record);
}

}  // namespace keelson::controller
