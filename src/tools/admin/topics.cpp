#include "tools/admin/topics.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/ostream.h>

#include "base/text.h"
#include "config/pattern.h"
#include "config/values.h"
#include "protocol/topic_messages.h"
#include "tools/admin/java_order.h"

namespace keelson::tools {
namespace {

using client::check_outcome;
using Config = DescribeConfigsResponse::Config;
using Listing = Catalog::Listing;
using Partition = DescribeTopicPartitionsResponse::Partition;

constexpr std::int32_t timeout_ms = 9000;  // Just inside the client's own.

// Sorted by name.
Result<std::vector<Listing>> select(Catalog& catalog, const TopicSelection& selection) {
  std::optional<config::Pattern> pattern;
  if (selection.pattern && !selection.id) {
    const std::string text =
        absl::StrReplaceAll(*selection.pattern, {{",", "|"}, {" ", ""}, {"\"", ""}, {"'", ""}});
    const auto compiled = config::Pattern::compile(text);
    if (!compiled)
      return fail("--topic {} is not a regular expression: {}", quote(text),
                  compiled.error().message);
    pattern = *compiled;
  }
  std::vector<Listing> topics = TRY(catalog.topics());
  std::erase_if(topics, [&](const Listing& topic) {
    return (pattern && !pattern->matches(topic.name)) ||
           (selection.id && topic.id != selection.id) ||
           (selection.excludes_internal && is_internal_topic(topic.name));
  });
  if (topics.empty() && !selection.may_be_empty && (pattern || selection.id)) {
    return fail("Topic {} does not exist as expected; `keelson topics --list` shows those that do",
                quote(selection.id ? selection.id->to_string() : *selection.pattern));
  }
  std::ranges::sort(topics, {}, &Listing::name);
  return topics;
}

// One topic, as `--describe` prints it.
class Description {
 public:
  Description(const Catalog::Topic& topic, std::vector<Config> configs,
              const std::map<TopicPartition, Reassignment>& moves)
      : topic_(topic), name_(topic.name.value_or("")), moves_(moves) {
    order_as_java(configs, java_buckets(configs.size()),
                  [](const Config& config) { return java_hash(config.name); });
    for (const Config& config : configs) {
      const std::string value = config.value.value_or("null");
      if (config.config_source != default_config_source)
        overrides_.push_back(config.name + '=' + value);
      if (config.name == "min.insync.replicas")
        min_isr_ = parse_integer<std::size_t>(value).value_or(min_isr_);
    }
  }

  void print(const TopicReport& report, bool with_elr, std::ostream& out) const {
    const bool wants_all = !report.under_replicated && !report.unavailable &&
                           !report.under_min_isr && !report.at_min_isr;
    if (wants_all && (!report.only_overrides || !overrides_.empty())) {
      fmt::print(out,
                 "Topic: {}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}\n",
                 name_, topic_.topic_id, topic_.partitions.size(),
                 topic_.partitions.empty() ? 0 : factor_of(topic_.partitions[0]),
                 fmt::join(overrides_, ","));
    }
    for (const Partition& partition : topic_.partitions) {
      if (!report.only_overrides && (wants_all || is_reported(partition, report)))
        print(partition, with_elr, out);
    }
  }

 private:
  [[nodiscard]] const Reassignment* move_of(const Partition& partition) const {
    const auto found =
        moves_.empty() ? moves_.end() : moves_.find({name_, partition.partition_index});
    return found != moves_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] std::size_t factor_of(const Partition& partition) const {
    const Reassignment* move = move_of(partition);
    return move != nullptr ? move->replicas.size() - move->adding.size()
                           : partition.replica_nodes.size();
  }

  [[nodiscard]] bool is_reported(const Partition& partition, const TopicReport& report) const {
    const bool has_leader = partition.leader_id >= NodeId(0);
    const std::size_t in_sync = partition.isr_nodes.size();
    return (report.under_replicated && in_sync < factor_of(partition)) ||
           (report.unavailable && !has_leader) ||
           (report.under_min_isr && (!has_leader || in_sync < min_isr_)) ||
           (report.at_min_isr && in_sync == min_isr_);
  }

  void print(const Partition& partition, bool with_elr, std::ostream& out) const {
    fmt::print(
        out, "\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}", name_,
        partition.partition_index,
        partition.leader_id >= NodeId(0) ? fmt::to_string(partition.leader_id.value) : "none",
        with_commas(partition.replica_nodes), with_commas(partition.isr_nodes));
    if (const Reassignment* move = move_of(partition)) {
      fmt::print(out, "\tAdding Replicas: {}\tRemoving Replicas: {}", with_commas(move->adding),
                 with_commas(move->removing));
    }
    const auto shown = [&](const std::optional<NodeIds>& list) {
      return with_elr ? with_commas(list.value_or(NodeIds())) : "N/A";
    };
    fmt::print(out, "\tElr: {}\tLastKnownElr: {}\n", shown(partition.eligible_leader_replicas),
               shown(partition.last_known_elr));
  }

  const Catalog::Topic& topic_;
  std::string name_;
  const std::map<TopicPartition, Reassignment>& moves_;
  std::vector<std::string> overrides_;
  std::size_t min_isr_ = 1;
};

}  // namespace

Result<std::vector<NodeIds>> parse_assignment(std::string_view text) {
  std::vector<NodeIds> assignment;
  for (const std::string_view partition : config::split_list(text)) {
    NodeIds& replicas = assignment.emplace_back();
    for (const std::string& item :
         std::vector<std::string>(absl::StrSplit(std::string(partition), ':'))) {
      const auto id = parse_integer<std::int32_t>(config::trim(item));
      if (!id) return fail("{} is not a broker's id; write an assignment as 1:2,2:3", quote(item));
      replicas.emplace_back(*id);
    }
  }
  return assignment;
}

Result<> create_topic(client::Admin& admin, const std::string& name, const TopicShape& shape,
                      const ConfigChanges& configs, bool may_exist, std::ostream& out) {
  if (name.find_first_of("._") != std::string::npos) {
    out << "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore "
           "('_') could collide. "
           "To avoid issues it is best to use either, but not both.\n";
  }
  CreateTopicsRequest::Topic topic{
      name, shape.partitions.value_or(-1),
      static_cast<std::int16_t>(shape.replication_factor.value_or(-1))};
  for (const NodeIds& replicas : shape.assignment)
    topic.assignments.push_back({static_cast<std::int32_t>(topic.assignments.size()), replicas});
  for (const auto& [key, value] : configs) topic.configs.push_back({key, value});
  for (const auto& outcome : TRY(admin.call(CreateTopicsRequest{{topic}, timeout_ms})).topics) {
    if (may_exist && outcome.error_code == ErrorCode::topic_already_exists) continue;
    TRY(check_outcome(outcome, "create the topic {}", quote(name)));
    fmt::print(out, "Created topic {}.\n", name);
  }
  return {};
}

Result<> grow_topics(client::Admin& admin, const TopicSelection& selection,
                     const TopicShape& shape) {
  Catalog catalog(admin);
  CreatePartitionsRequest request{.timeout_ms = timeout_ms};
  for (const Listing& listing : TRY(select(catalog, selection))) {
    auto& topic = request.topics.emplace_back(
        CreatePartitionsRequest::Topic{listing.name, shape.partitions.value(), std::nullopt});
    if (!shape.assignment.empty()) topic.assignments.emplace();
    // The assignment lists the partitions that exist too.
    for (std::size_t index = listing.partitions; index < shape.assignment.size(); ++index)
      topic.assignments->push_back({shape.assignment[index]});
  }
  if (request.topics.empty()) return {};
  for (const auto& outcome : TRY(admin.call(request)).results)
    TRY(check_outcome(outcome, "add partitions to {}", quote(outcome.name)));
  return {};
}

Result<> delete_topics(client::Admin& admin, const TopicSelection& selection) {
  Catalog catalog(admin);
  DeleteTopicsRequest request{.timeout_ms = timeout_ms};
  // By id, so that a request that is sent again cannot hit a new topic of the same name.
  for (const Listing& topic : TRY(select(catalog, selection)))
    request.topics.push_back({.topic_id = topic.id});
  if (request.topics.empty()) return {};
  for (const auto& outcome : TRY(admin.call(request)).responses) {
    if (outcome.error_code == ErrorCode::unknown_topic_id) continue;
    TRY(check_outcome(outcome, "delete the topic {}",
                      quote(outcome.name.value_or(outcome.topic_id.to_string()))));
  }
  return {};
}

Result<> list_topics(client::Admin& admin, const TopicSelection& selection, std::ostream& out) {
  Catalog catalog(admin);
  const std::vector<Listing> topics =
      TRY(select(catalog, {selection.pattern, {}, selection.excludes_internal, true}));
  for (const Listing& topic : topics) out << topic.name << '\n';
  if (topics.empty()) out << '\n';
  return {};
}

Result<> describe_topics(client::Admin& admin, const TopicSelection& selection,
                         const TopicReport& report, std::ostream& out) {
  Catalog catalog(admin);
  std::vector<Catalog::Topic> topics =
      TRY(catalog.describe(TRY(select(catalog, selection)), report.page_size));
  // They pass through two maps there.
  for (const std::size_t room : {(topics.size() * 4 / 3) + 1, topics.size()}) {
    order_as_java(topics, java_buckets(topics.size(), room),
                  [](const auto& topic) { return java_hash(topic.name.value_or("")); });
  }
  std::vector<std::string> names;
  for (const Catalog::Topic& topic : topics) names.push_back(topic.name.value_or(""));
  auto configs = TRY(fetch_configs(admin, metadata::ConfigResourceType::topic, names, false));
  // Whoever may describe a topic need not be allowed to describe the cluster.
  const auto moves = catalog.reassignments().value_or(std::map<TopicPartition, Reassignment>());
  for (std::size_t index = 0; index < topics.size() && out; ++index) {
    Description(topics[index], std::move(configs[index]), moves).print(report, !selection.id, out);
  }
  return {};
}

}  // namespace keelson::tools
