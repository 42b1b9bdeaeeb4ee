#include "metadata/image.h"

#include "metadata/directory.h"
#include "protocol/features.h"

namespace keelson::metadata {

std::int16_t Features::level(std::string_view name) const {
  if (name == feature::metadata_version && metadata_version) return level_of(*metadata_version);
  const auto found = levels->find(name);
  return found != levels->end() ? found->second : std::int16_t{0};
}

bool Image::elr_enabled() const {
  return supports(MetadataVersion::eligible_leader_replicas) &&
         features.level(feature::eligible_leader_replicas) > 0;
}

bool Image::is_active(NodeId broker) const {
  const Broker* registered = brokers.find(broker);
  return registered != nullptr && registered->is_active();
}

Uuid Image::directory_for_new_replica(NodeId broker) const {
  if (!supports(MetadataVersion::directories)) return directory::migrating;
  const Broker* registered = brokers.find(broker);
  return registered != nullptr ? registered->directory_for_new_replica() : directory::unassigned;
}

const std::string* Image::config(const ConfigResource& resource, std::string_view key) const {
  const ConfigValues* values = configs.find(resource);
  if (values == nullptr) return nullptr;
  const auto found = values->find(key);
  return found != values->end() ? &found->second : nullptr;
}

}  // namespace keelson::metadata
