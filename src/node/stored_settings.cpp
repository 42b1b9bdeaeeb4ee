#include "node/stored_settings.h"

#include <array>

#include "metadata/keys.h"
#include "node/stored_records.h"
#include "storage/file_names.h"

namespace keelson::node {

config::DynamicSettings read_stored_settings(storage::Disk& disk,
                                             const config::NodeConfig& config) {
  const auto found = storage::survey(disk, storage::partition_directory(config.metadata_log_dir));
  if (!found) return {};

  config::DynamicSettings settings;
  const std::string own_name = fmt::to_string(config.node_id.value);
  const auto note_setting = [&](const MetadataRecord& any) {
    const auto& [type, resource, name, value] = std::get<ConfigRecord>(any);
    if (metadata::ConfigResourceType{type} != metadata::ConfigResourceType::broker ||
        resource != own_name) {
      return;
    }
    settings.own.erase(name);
    if (value) settings.own.emplace(name, *value);
  };
  constexpr std::array<std::int64_t, 1> types{ConfigRecord::schema.id};
  if (!for_each_stored_record(disk, *found, types, note_setting)) return {};
  return settings;
}

}  // namespace keelson::node
