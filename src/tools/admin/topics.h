#pragma once

#include <ostream>

#include "tools/admin/configs.h"

namespace keelson::tools {

struct TopicSelection {
  std::optional<std::string> pattern;  // A regular expression, in which a comma means "or".
  std::optional<Uuid> id;
  bool excludes_internal = false;
  bool may_be_empty = false;
};

// Either the counts or the assignment.
struct TopicShape {
  std::optional<std::int32_t> partitions;
  std::optional<std::int32_t> replication_factor;
  std::vector<NodeIds> assignment;
};

// With any of the first four, only the partitions that are so.
struct TopicReport {
  bool under_replicated = false;
  bool unavailable = false;
  bool under_min_isr = false;
  bool at_min_isr = false;
  bool only_overrides = false;
  std::int32_t page_size = 2000;
};

// `1:2,2:3`, with a comma between partitions.
Result<std::vector<NodeIds>> parse_assignment(std::string_view text);

Result<> create_topic(client::Admin& admin, const std::string& name, const TopicShape& shape,
                      const ConfigChanges& configs, bool may_exist, std::ostream& out);
Result<> grow_topics(client::Admin& admin, const TopicSelection& selection,
                     const TopicShape& shape);
Result<> delete_topics(client::Admin& admin, const TopicSelection& selection);
Result<> list_topics(client::Admin& admin, const TopicSelection& selection, std::ostream& out);
Result<> describe_topics(client::Admin& admin, const TopicSelection& selection,
                         const TopicReport& report, std::ostream& out);

}  // namespace keelson::tools
