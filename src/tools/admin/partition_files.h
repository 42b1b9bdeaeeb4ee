#pragma once

// The JSON files of `reassign-partitions` and `leader-election`.

#include "tools/admin/catalog.h"

namespace keelson::tools {

struct Placement {
  NodeIds replicas;
  std::map<NodeId, std::string> log_dirs;  // Of the replicas for which any will not do.
};
using Placements = std::map<TopicPartition, Placement>;

// {"partitions": [{"topic": "a", "partition": 0, "replicas": [1, 2], "log_dirs": ["any", "/b"]}]}
Result<Placements> read_placements(const std::string& path);
std::string to_json(const Placements& placements);

// The same, without the replicas.
Result<std::set<TopicPartition>> read_partitions(const std::string& path);

// {"topics": [{"topic": "a"}]}
Result<std::set<std::string>> read_topic_names(const std::string& path);

}  // namespace keelson::tools
