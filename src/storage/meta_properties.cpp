#include "storage/meta_properties.h"

#include "base/text.h"
#include "config/properties.h"
#include "config/values.h"

namespace keelson::storage {
namespace {

constexpr std::string_view properties_file = "meta.properties";

Result<MetaProperties> interpret(const config::Properties& properties) {
  const auto value = [&](std::string_view key) {
    return config::trim(properties.get(key).value_or(""));
  };
  const auto damaged = [&](std::string_view key) {
    return fail("{}: {} is {}; correct the file or restore it from a backup",
                properties.origin(key), key,
                value(key).empty() ? "missing" : "not valid: " + quote(value(key)));
  };

  if (value("version") == "0" || (value("version").empty() && properties.get("broker.id"))) {
    return fail("{}: version 0 is ZooKeeper's; finish the migration to KRaft on Kafka 3.9 first",
                properties.origin("version"));
  }
  if (value("version") != "1") return damaged("version");
  if (value("cluster.id").empty()) return damaged("cluster.id");
  const auto node_id = parse_integer<std::int32_t>(value("node.id"));
  if (!node_id || *node_id < 0) return damaged("node.id");

  MetaProperties meta{.cluster_id = std::string(value("cluster.id")), .node_id = NodeId(*node_id)};
  if (properties.get("directory.id")) {
    meta.directory_id = Uuid::parse(value("directory.id"));
    if (!meta.directory_id || meta.directory_id->is_reserved()) return damaged("directory.id");
  }
  return meta;
}

}  // namespace

Result<std::optional<MetaProperties>> read_meta_properties(Disk& disk, const Path& directory) {
  const Path path = directory / properties_file;
  if (!TRY(disk.exists(path))) return std::nullopt;
  const Bytes contents = TRY(read_file(disk, path));
  return config::Properties::parse(text_of(contents), path.string()).and_then(interpret);
}

Result<> write_meta_properties(Disk& disk, const Path& directory, const MetaProperties& meta) {
  config::Properties properties;
  properties.set("version", "1");
  properties.set("cluster.id", meta.cluster_id);
  properties.set("node.id", fmt::to_string(meta.node_id.value));
  if (meta.directory_id) properties.set("directory.id", meta.directory_id->to_string());
  return replace_file(disk, directory / properties_file, bytes_of(properties.to_text()));
}

}  // namespace keelson::storage
