#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "metadata/acl_index.h"
#include "metadata/broker.h"
#include "metadata/keys.h"
#include "metadata/persistent_map.h"
#include "metadata/topics.h"
#include "protocol/metadata_records.h"
#include "protocol/metadata_version.h"

namespace keelson::metadata {

struct Features {
  using Levels = std::map<std::string, std::int16_t, std::less<>>;

  std::optional<MetadataVersion> metadata_version;
  // The other features that are above level 0, except kraft.version, which Raft keeps.
  CopyOnWrite<Levels> levels;
  // It depends on how the image was loaded, so equality ignores it.
  std::optional<Offset> changed_at;

  // Of any feature that the log holds, metadata.version included. 0 if it is not finalized.
  [[nodiscard]] std::int16_t level(std::string_view name) const;

  bool operator==(const Features& other) const {
    return metadata_version == other.metadata_version && *levels == *other.levels;
  }
};

using ConfigValues = std::map<std::string, std::string, std::less<>>;
using QuotaValues = std::map<std::string, double, std::less<>>;
using ScramCredentials = PersistentMap<ScramKey, UserScramCredentialRecord>;
using DelegationTokens = PersistentMap<std::string, DelegationTokenRecord>;  // By token id.

// The cluster's metadata at one offset. Only replay() changes it.
//
// A copy costs a dozen pointers and shares all that neither side changes later. It may be read and
// destroyed on another thread while the original moves on.
struct Image {
  Features features;
  PersistentMap<NodeId, Broker> brokers;                        // Iterates by id.
  PersistentMap<Uuid, NodeId> directory_owners;                 // Of every broker's `log_dirs`.
  PersistentMap<NodeId, RegisterControllerRecord> controllers;  // Iterates by id.
  Topics topics;
  PersistentMap<ConfigResource, ConfigValues> configs;    // No value is an empty map.
  PersistentMap<QuotaEntity, QuotaValues> client_quotas;  // Nor here.
  std::optional<std::int64_t> next_producer_id;           // Empty until a block is handed out.
  PersistentMap<Uuid, AclBinding> acls;
  PersistentMap<AclBinding, Uuid> acl_ids;
  AclIndex acl_index;
  ScramCredentials scram_credentials;
  DelegationTokens delegation_tokens;

  [[nodiscard]] std::optional<MetadataVersion> metadata_version() const {
    return features.metadata_version;
  }
  // Whether the metadata.version is known and is at least `version`.
  [[nodiscard]] bool supports(MetadataVersion version) const {
    return metadata_version() >= version;
  }
  [[nodiscard]] bool elr_enabled() const;

  // Registered, not fenced and not in controlled shutdown.
  [[nodiscard]] bool is_active(NodeId broker) const;
  [[nodiscard]] Uuid directory_for_new_replica(NodeId broker) const;
  // What is set on this very resource, or null.
  [[nodiscard]] const std::string* config(const ConfigResource& resource,
                                          std::string_view key) const;

  bool operator==(const Image&) const = default;
};

}  // namespace keelson::metadata
