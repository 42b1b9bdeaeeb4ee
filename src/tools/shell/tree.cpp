#include "tools/shell/tree.h"

#include <ranges>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "base/version.h"
#include "config/listeners.h"
#include "protocol/java_decimal.h"
#include "security/acl_names.h"
#include "security/scram.h"
#include "tools/metadata/times.h"

namespace keelson::tools::shell {
namespace {

using metadata::Image;
using security::name_of;
using Entries = std::map<std::string, Entry>;

Entry file(const auto& contents) { return {.text = fmt::format("{}", contents)}; }

Entry directory(Entries entries) {
  const auto shared = std::make_shared<const Entries>(std::move(entries));
  return {.names =
              [shared] {
                std::vector<std::string> names;
                for (const auto& [name, entry] : *shared) names.push_back(name);
                return names;
              },
          .child =
              [shared](const std::string& name) {
                const auto found = shared->find(name);
                return found != shared->end() ? std::optional(found->second) : std::nullopt;
              }};
}

// `make` gives the entries, and runs when somebody first looks inside.
Entry lazy_directory(std::function<Entries()> make) {
  const auto open = [make = std::move(make),
                     made = std::make_shared<std::optional<Entry>>()]() -> const Entry& {
    if (!*made) *made = directory(make());
    return **made;
  };
  return {.names = [open] { return open().names(); },
          .child = [open](const std::string& name) { return open().child(name); }};
}

// `describe` gives the name and the entry for a key and a value.
Entry directory_of(const auto& map, auto describe) {
  return lazy_directory([&map, describe] {
    Entries entries;
    for (const auto& [key, value] : map) entries.insert(describe(key, value));
    return entries;
  });
}

std::string list(const auto& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

std::string describe(const std::vector<SecuredListener>& listeners) {
  std::map<std::string, std::string> sorted;
  for (const auto& [name, host, port, protocol] : listeners) {
    sorted[name] =
        fmt::format("Endpoint(listenerName='{}', securityProtocol={}, host='{}', port={})", name,
                    name_of(config::protocol_names, protocol), host, port);
  }
  return list(sorted | std::views::values);
}

std::string describe(const std::vector<FeatureRange>& features) {
  std::map<std::string, std::string> sorted;
  for (const auto& [name, min, max] : features) {
    sorted[name] = fmt::format("{}: {}{}", name, min,
                               min == max         ? ""
                               : max == INT16_MAX ? "+"
                                                  : fmt::format("-{}", max));
  }
  return fmt::format("{{{}}}", fmt::join(sorted | std::views::values, ", "));
}

Entries::value_type broker_file(NodeId id, const metadata::Broker& broker) {
  return {
      fmt::to_string(id.value),
      file(fmt::format("BrokerRegistration(id={}, epoch={}, incarnationId={}, listeners={}, "
                       "supportedFeatures={}, rack={}, "
                       "fenced={}, inControlledShutdown={}, isMigratingZkBroker={}, "
                       "directories={}, cordonedDirectories={})",
                       id, broker.broker_epoch, broker.incarnation_id, describe(broker.end_points),
                       describe(broker.features),
                       broker.rack ? fmt::format("Optional[{}]", *broker.rack) : "Optional.empty",
                       broker.fenced, broker.in_controlled_shutdown, broker.is_migrating_zk_broker,
                       list(broker.log_dirs),
                       broker.cordoned_log_dirs ? list(*broker.cordoned_log_dirs) : "null"))};
}

Entries::value_type controller_file(NodeId id, const RegisterControllerRecord& controller) {
  return {fmt::to_string(id.value),
          file(fmt::format("ControllerRegistration(id={}, incarnationId={}, zkMigrationReady={}, "
                           "listeners={}, supportedFeatures={})",
                           id, controller.incarnation_id, controller.zk_migration_ready,
                           describe(controller.end_points), describe(controller.features)))};
}

Entry partition_file(const metadata::Partition& partition) {
  return file(fmt::format(
      "PartitionRegistration(replicas={}, directories={}, isr={}, removingReplicas={}, "
      "addingReplicas={}, elr={}, "
      "lastKnownElr={}, leader={}, leaderRecoveryState={}, leaderEpoch={}, partitionEpoch={})",
      list(partition.replicas), list(partition.directories), list(partition.isr),
      list(partition.removing_replicas), list(partition.adding_replicas), list(partition.elr),
      list(partition.last_known_elr), or_minus_one(partition.leader),
      partition.leader_recovery == metadata::LeaderRecovery::recovered ? "RECOVERED" : "RECOVERING",
      partition.leader_epoch, partition.partition_epoch));
}

Entry topic_directory(const metadata::Topic& topic) {
  return {.names =
              [&topic] {
                std::vector<std::string> names{"id", "name"};
                topic.partitions.for_each([&](std::int32_t index, const auto& /*partition*/) {
                  names.push_back(fmt::to_string(index));
                });
                return names;
              },
          .child = [&topic](const std::string& name) -> std::optional<Entry> {
            if (name == "id") return file(topic.id);
            if (name == "name") return file(topic.name);
            const auto index = parse_integer<std::int32_t>(name);
            const auto partition = index >= 0 ? topic.partitions.find(*index) : std::nullopt;
            return partition ? std::optional(partition_file(*partition)) : std::nullopt;
          }};
}

Entry topics_directory(const metadata::Topics& topics, bool by_id) {
  return {.names =
              [&topics, by_id] {
                std::vector<std::string> names;
                for (const auto& [id, topic] : topics)
                  names.push_back(by_id ? id.to_string() : topic.name);
                return names;
              },
          .child =
              [&topics, by_id](const std::string& name) {
                const metadata::Topic* topic =
                    by_id ? topics.find(Uuid::parse(name).value_or(Uuid())) : topics.find(name);
                return topic != nullptr ? std::optional(topic_directory(*topic)) : std::nullopt;
              }};
}

Entry features_directory(const metadata::Features& features) {
  Entries entries{{"metadataVersion",
                   file(features.metadata_version
                            ? fmt::format("Optional[{}]", to_string(*features.metadata_version))
                            : "Optional.empty")}};
  for (const auto& [name, level] : *features.levels) entries["finalized_" + name] = file(level);
  return directory(std::move(entries));
}

Entries::value_type config_directory(const metadata::ConfigResource& resource,
                                     const metadata::ConfigValues& values) {
  using Type = metadata::ConfigResourceType;
  static const std::map<Type, std::string> types{{Type::topic, "TOPIC"},
                                                 {Type::broker, "BROKER"},
                                                 {Type::broker_logger, "BROKER_LOGGER"},
                                                 {Type::client_metrics, "CLIENT_METRICS"},
                                                 {Type::group, "GROUP"}};
  const std::string type = types.contains(resource.type) ? types.at(resource.type) : "UNKNOWN";
  return {resource.name.empty() ? type : type + ':' + resource.name,
          directory_of(values, [](const std::string& key, const std::string& value) {
            return std::pair(key, file(value));
          })};
}

Entries::value_type quota_directory(const metadata::QuotaEntity& entity,
                                    const metadata::QuotaValues& values) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : entity.names) {
    const std::string escaped =
        absl::StrReplaceAll(name.value_or(""), {{"\\", "\\\\"}, {"(", "\\("}, {")", "\\)"}});
    parts.push_back(fmt::format("{}({})", type == "client-id" ? "clientId" : type, escaped));
  }
  return {fmt::format("{}", fmt::join(parts, "_")),
          directory_of(values, [](const std::string& key, double value) {
            return std::pair(key, file(java_decimal(value)));
          })};
}

Entries::value_type acl_file(const Uuid& id, const metadata::AclBinding& acl) {
  return {
      id.to_string(),
      file(fmt::format("StandardAcl[resourceType={}, resourceName={}, patternType={}, "
                       "principal={}, host={}, operation={}, permissionType={}]",
                       name_of(security::resource_type_names, acl.resource_type), acl.resource_name,
                       name_of(security::pattern_type_names, acl.pattern_type), acl.principal,
                       acl.host, name_of(security::operation_names, acl.operation),
                       name_of(security::permission_names, acl.permission_type)))};
}

Entries scram_directories(const metadata::ScramCredentials& credentials) {
  const auto hex = [](const Bytes& bytes) {
    return absl::BytesToHexString(std::string(text_of(bytes)));
  };
  Entries mechanisms;
  for (const security::ScramMechanism& mechanism : security::scram_mechanisms) {
    Entries users;
    for (const auto& [key, credential] : credentials) {
      if (key.mechanism != mechanism.code) continue;
      users[key.user] = file(
          fmt::format("ScramCredentialData(salt={}, storedKey={}, serverKey={}, iterations={})",
                      hex(credential.salt), hex(credential.stored_key), hex(credential.server_key),
                      credential.iterations));
    }
    mechanisms.emplace(mechanism.name, directory(std::move(users)));
  }
  return mechanisms;
}

Entries::value_type token_file(const std::string& id, const DelegationTokenRecord& token) {
  return {id, file(fmt::format("DelegationTokenDatatokenId={}(owner={}(tokenRequester={}(renewers={"
                               "}, issueTimestamp={}, maxTimestamp={}), expiryTimestamp={}",
                               id, token.owner, token.requester, fmt::join(token.renewers, " "),
                               token.issue_timestamp, token.max_timestamp,
                               token.expiration_timestamp))};
}

}  // namespace

Entry root_of(const Replayed& state) {
  const Image& image = state.image();
  Entries parts{
      {"acls", directory({{"byId", directory_of(image.acls, acl_file)}})},
      {"clientQuotas", directory_of(image.client_quotas, quota_directory)},
      {"cluster", directory({{"brokers", directory_of(image.brokers, broker_file)},
                             {"controllers", directory_of(image.controllers, controller_file)}})},
      {"configs", directory_of(image.configs, config_directory)},
      {"delegationToken", directory_of(image.delegation_tokens, token_file)},
      {"features", features_directory(image.features)},
      {"producerIds", directory({{"nextProducerId", file(image.next_producer_id.value_or(-1))}})},
      {"provenance",
       file(fmt::format("offset {}, epoch {}, time {}", state.end.offset - 1, state.end.epoch,
                        format_utc(state.timestamp, "%Y-%m-%dT%H:%M:%E*SZ[UTC]")))},
      {"scram", lazy_directory([&image] { return scram_directories(image.scram_credentials); })},
      {"topics", directory({{"byId", topics_directory(image.topics, true)},
                            {"byName", topics_directory(image.topics, false)}})}};
  return directory(
      {{"image", directory(std::move(parts))},
       {"local",
        directory({{"version", file(kafka_release)},
                   {"commitId", file(fmt::format("{}-{}", software_name, software_version()))}})}});
}

}  // namespace keelson::tools::shell
