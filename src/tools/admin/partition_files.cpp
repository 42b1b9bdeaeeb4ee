#include "tools/admin/partition_files.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "config/small_file.h"

namespace keelson::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t file_bytes_max = 256 * mebibyte;
constexpr std::string_view any_directory = "any";

Result<std::int32_t> to_id(const Json& value, std::string_view what) {
  if (value.is_number_unsigned() && value <= INT32_MAX) return value.get<std::int32_t>();
  return fail("{} must be a whole number from 0, without quotes", what);
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object.at(key) : absent;
}

Result<std::string> topic_of(const Json& item) {
  if (const Json& topic = member(item, "topic"); topic.is_string()) return topic.get<std::string>();
  return fail(R"("topic" must be a name in quotes)");
}

Result<TopicPartition> partition_of(const Json& item) {
  std::string topic = TRY(topic_of(item));
  return TopicPartition{std::move(topic), TRY(to_id(member(item, "partition"), R"("partition")"))};
}

Result<Placement> placement_of(const Json& item) {
  const Json& replicas = member(item, "replicas");
  const Json& directories = member(item, "log_dirs");
  if (!replicas.is_array() || replicas.empty())
    return fail(R"("replicas" must be a list of brokers)");
  if (!directories.is_null() &&
      (!directories.is_array() || directories.size() != replicas.size())) {
    return fail(R"("log_dirs" must be as long as "replicas", or be left out)");
  }
  Placement placement;
  for (std::size_t index = 0; index < replicas.size(); ++index) {
    const NodeId broker(TRY(to_id(replicas[index], "a replica")));
    if (metadata::contains(placement.replicas, broker))
      return fail("broker {} is among the replicas twice", broker);
    placement.replicas.push_back(broker);
    if (directories.is_null()) continue;
    if (!directories[index].is_string())
      return fail(R"(each of "log_dirs" must be a path, or "any")");
    if (const auto path = directories[index].get<std::string>(); path != any_directory)
      placement.log_dirs[broker] = path;
  }
  return placement;
}

// `take` gives false for an item that it has had before.
Result<> for_each_item(const std::string& path, const char* list,
                       absl::FunctionRef<Result<bool>(const Json&)> take) {
  const std::string text = TRY(config::read_small_file(path, file_bytes_max));
  if (text.find('\0') != std::string::npos)
    return fail("{} is UTF-16, or is not text; save it as UTF-8", path);
  Json document;
  try {
    document = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    return fail("{} is not JSON: {}", path, quote(cause.substr(cause.find("] ") + 2)));
  }
  if (const Json& version = member(document, "version"); !version.is_null() && version != 1)
    return fail(R"({}: "version" must be 1)", path);
  const Json& items = member(document, list);
  if (!items.is_array() || items.empty())
    return fail(R"({} must hold an object with a list of "{}" that is not empty)", path, list);
  for (std::size_t index = 0; index < items.size(); ++index) {
    const Result<bool> is_new = take(items[index]);
    if (is_new == true) continue;
    return fail(R"({}: item {} of "{}": {})", path, index + 1, list,
                is_new ? "it repeats an earlier one" : is_new.error().message);
  }
  return {};
}

}  // namespace

Result<Placements> read_placements(const std::string& path) {
  Placements placements;
  TRY(for_each_item(path, "partitions", [&](const Json& item) -> Result<bool> {
    TopicPartition partition = TRY(partition_of(item));
    return placements.emplace(std::move(partition), TRY(placement_of(item))).second;
  }));
  return placements;
}

Result<std::set<TopicPartition>> read_partitions(const std::string& path) {
  std::set<TopicPartition> partitions;
  TRY(for_each_item(path, "partitions", [&](const Json& item) -> Result<bool> {
    return partitions.insert(TRY(partition_of(item))).second;
  }));
  return partitions;
}

Result<std::set<std::string>> read_topic_names(const std::string& path) {
  std::set<std::string> names;
  TRY(for_each_item(path, "topics", [&](const Json& item) -> Result<bool> {
    return names.insert(TRY(topic_of(item))).second;
  }));
  return names;
}

std::string to_json(const Placements& placements) {
  std::vector<std::string> items;
  for (const auto& [partition, placement] : placements) {
    Json item{{"topic", partition.topic}, {"partition", partition.index}};
    for (const NodeId broker : placement.replicas) {
      const auto directory = placement.log_dirs.find(broker);
      item["replicas"].push_back(broker.value);
      item["log_dirs"].push_back(
          directory != placement.log_dirs.end() ? directory->second : std::string(any_directory));
    }
    items.push_back(item.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  return fmt::format(R"({{"version":1,"partitions":[{}]}})", fmt::join(items, ","));
}

}  // namespace keelson::tools
