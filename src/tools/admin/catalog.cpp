#include "tools/admin/catalog.h"

#include "base/text.h"
#include "controller/scram_credentials.h"
#include "protocol/group_messages.h"
#include "protocol/partition_messages.h"
#include "tools/admin/java_order.h"
#include "tools/progress.h"

namespace keelson::tools {
namespace {

using client::check_outcome;
using metadata::ConfigResourceType;

Catalog::Topic describe_from_image(const metadata::Topic& topic) {
  Catalog::Topic described{.name = topic.name, .topic_id = topic.id};
  topic.partitions.for_each([&](std::int32_t index, const metadata::Partition& partition) {
    described.partitions.push_back({.partition_index = index,
                                    .leader_id = or_minus_one(partition.leader),
                                    .replica_nodes = partition.replicas,
                                    .isr_nodes = partition.isr,
                                    .eligible_leader_replicas = partition.elr,
                                    .last_known_elr = partition.last_known_elr});
  });
  return described;
}

bool matches(const metadata::QuotaEntity& entity, const Catalog::QuotaFilter& filter) {
  return std::ranges::equal(entity.names, filter, [](const auto& part, const auto& wanted) {
    return part.first == wanted.first &&
           (!wanted.second || part.second.value_or("") == wanted.second);
  });
}

}  // namespace

bool is_internal_topic(std::string_view name) {
  return name == "__consumer_offsets" || name == "__transaction_state" ||
         name == "__share_group_state";
}

std::string with_commas(const NodeIds& brokers) {
  return fmt::format("{}", fmt::join(brokers, ","));
}

Result<const metadata::Image*> Catalog::image() {
  if (!log_) {
    LiveLog log;
    TRY(log.catch_up(admin_));
    log_ = std::move(log);
  }
  return &log_->state().image();
}

Result<std::vector<Catalog::Broker>> Catalog::nodes(bool with_fenced) {
  DescribeClusterResponse cluster = TRY(admin_.call(
      DescribeClusterRequest{.endpoint_type = static_cast<std::int8_t>(admin_.bootstrap().kind),
                             .include_fenced_brokers = with_fenced}));
  TRY(check_outcome(cluster, "describe the cluster"));
  order_as_java(cluster.brokers, java_buckets(cluster.brokers.size()),
                [](const Broker& node) { return node.broker_id.value; });
  return std::move(cluster.brokers);
}

Result<std::vector<Catalog::Broker>> Catalog::brokers() {
  if (!admin_.asks_controllers()) return nodes();
  std::vector<Broker> active;
  for (const auto& [id, broker] : TRY(image())->brokers) {
    if (!broker.fenced) active.push_back({.broker_id = id, .rack = broker.rack});
  }
  return active;
}

Result<std::vector<Catalog::Listing>> Catalog::topics() {
  std::vector<Listing> listings;
  if (admin_.asks_controllers()) {
    for (const auto& [id, topic] : TRY(image())->topics) {
      listings.push_back({topic.name, id, static_cast<std::size_t>(topic.partitions.size())});
    }
    return listings;
  }
  const MetadataResponse response = TRY(admin_.call(MetadataRequest{.topics = std::nullopt}));
  for (const auto& topic : response.topics)
    listings.push_back({topic.name.value_or(""), topic.topic_id, topic.partitions.size()});
  return listings;
}

Result<std::vector<Catalog::Topic>> Catalog::describe(std::span<const Listing> topics,
                                                      std::int32_t page_size) {
  std::vector<Topic> described;
  Progress progress("Describing the topics");
  for (std::span rest = topics; !rest.empty();
       progress.show(topics.size() - rest.size(), topics.size())) {
    // To name every topic in every request would take a time that grows with their square.
    std::size_t count = 1;
    for (std::size_t partitions = rest[0].partitions; count < rest.size(); ++count) {
      if (std::cmp_greater(partitions += rest[count].partitions, page_size)) break;
    }
    TRY(describe_page(rest.first(count), page_size, described));
    rest = rest.subspan(count);
  }
  std::set<NodeId> live;
  for (const Broker& broker : TRY(brokers())) live.insert(broker.broker_id);
  for (Topic& topic : described) {
    std::ranges::sort(topic.partitions, {},
                      &DescribeTopicPartitionsResponse::Partition::partition_index);
    for (auto& partition : topic.partitions) {
      if (!live.contains(partition.leader_id)) partition.leader_id = NodeId(-1);
    }
  }
  return described;
}

Result<> Catalog::describe_page(std::span<const Listing> topics, std::int32_t page_size,
                                std::vector<Topic>& described) {
  if (admin_.asks_controllers()) {
    for (const Listing& topic : topics)
      described.push_back(describe_from_image(*TRY(image())->topics.find(topic.id)));
    return {};
  }
  DescribeTopicPartitionsRequest request{.response_partition_limit = page_size};
  for (const Listing& topic : topics) request.topics.push_back({topic.name});
  for (;;) {
    DescribeTopicPartitionsResponse page = TRY(admin_.call(request));
    for (Topic& topic : page.topics) {
      if (topic.error_code == ErrorCode::unknown_topic_or_partition)
        continue;  // Deleted meanwhile.
      TRY(check_outcome(topic, "describe the topic {}", quote(topic.name.value_or(""))));
      if (described.empty() || described.back().name != topic.name) {
        described.push_back(std::move(topic));
      } else {
        std::ranges::move(topic.partitions, std::back_inserter(described.back().partitions));
      }
    }
    if (!page.next_cursor) return {};
    request.cursor = {page.next_cursor->topic_name, page.next_cursor->partition_index};
  }
}

Result<std::map<TopicPartition, Reassignment>> Catalog::reassignments() {
  const auto response = TRY(admin_.call(ListPartitionReassignmentsRequest()));
  TRY(check_outcome(response, "list the reassignments"));
  std::map<TopicPartition, Reassignment> ongoing;
  for (const auto& topic : response.topics) {
    for (const auto& [index, replicas, adding, removing] : topic.partitions)
      ongoing[{topic.name, index}] = {replicas, adding, removing};
  }
  return ongoing;
}

Result<std::vector<std::string>> Catalog::names_of(ConfigResourceType type) {
  std::vector<std::string> names;
  if (admin_.asks_controllers()) {
    for (const auto& [resource, values] : TRY(image())->configs) {
      if (resource.type == type) names.push_back(resource.name);
    }
    return names;
  }
  for (const Broker& broker :
       type == ConfigResourceType::group ? TRY(brokers()) : std::vector<Broker>()) {
    const ListGroupsResponse response =
        TRY(admin_.call_node(broker.broker_id, ListGroupsRequest()));
    TRY(check_outcome(response, "list the groups of broker {}", broker.broker_id));
    for (const auto& group : response.groups) names.push_back(group.group_id);
  }
  order_as_java(names);
  const std::set<std::string> with_members(names.begin(), names.end());
  const auto configured =
      TRY(admin_.call(ListConfigResourcesRequest{{static_cast<std::int8_t>(type)}}));
  if (type != ConfigResourceType::group)
    TRY(check_outcome(configured, "list the metrics subscriptions"));
  for (const auto& [name, its_type] : configured.config_resources) {
    if (ConfigResourceType{its_type} == type && !with_members.contains(name)) names.push_back(name);
  }
  return names;
}

Result<std::vector<Catalog::Quota>> Catalog::quotas(const QuotaFilter& filter) {
  std::vector<Quota> found;
  if (admin_.asks_controllers()) {
    for (const auto& [entity, values] : TRY(image())->client_quotas) {
      if (!matches(entity, filter)) continue;
      Quota& quota = found.emplace_back();
      for (const auto& [type, name] : entity.names) quota.entity.push_back({type, name});
      for (const auto& [key, value] : values) quota.values.push_back({key, value});
    }
    return found;
  }
  enum Match : std::int8_t { exact, the_default, any };
  DescribeClientQuotasRequest request{.strict = true};
  for (const auto& [type, name] : filter) {
    const Match match = !name ? any : name->empty() ? the_default : exact;
    request.components.push_back({type, match, match == exact ? name : std::nullopt});
  }
  DescribeClientQuotasResponse response = TRY(admin_.call(request));
  TRY(check_outcome(response, "describe the quotas"));
  return std::move(response.entries).value_or(found);
}

// Kafka's controllers offer this call too, but fail it.
Result<DescribeUserScramCredentialsResponse> Catalog::passwords(
    const std::optional<std::string>& user) {
  DescribeUserScramCredentialsRequest request{.users = std::nullopt};
  if (user) request.users = {{{*user}}};
  if (!admin_.asks_controllers()) return admin_.call(request);
  return controller::describe(*TRY(image()), request);
}

}  // namespace keelson::tools
