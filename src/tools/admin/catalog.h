#pragma once

#include <compare>

#include "client/admin.h"
#include "protocol/discovery_messages.h"
#include "protocol/security_messages.h"
#include "protocol/tool_messages.h"
#include "tools/metadata/live_log.h"

namespace keelson::tools {

struct TopicPartition {
  std::string topic;
  std::int32_t index = 0;

  [[nodiscard]] std::string to_string() const { return fmt::format("{}-{}", topic, index); }
  auto operator<=>(const TopicPartition&) const = default;
};

struct Reassignment {
  NodeIds replicas;
  NodeIds adding;
  NodeIds removing;
};

// What exists in a cluster. Brokers are asked. Controllers have no such calls, so through them it
// reads the metadata log, once.
class Catalog {
 public:
  using Broker = DescribeClusterResponse::Broker;
  using Topic = DescribeTopicPartitionsResponse::Topic;
  using Quota = DescribeClientQuotasResponse::Entry;
  // The kinds of a quota's entity, each with a name, an empty one for the default, or none for any.
  using QuotaFilter = std::map<std::string, std::optional<std::string>>;
  struct Listing {
    std::string name;
    Uuid id;
    std::size_t partitions = 0;
  };

  explicit Catalog(client::Admin& admin) : admin_(admin) {}

  // Brokers that are not fenced, or controllers if those are being asked.
  Result<std::vector<Broker>> nodes(bool with_fenced = false);
  Result<std::vector<Broker>> brokers();
  Result<std::vector<Listing>> topics();
  // A partition whose leader is not among brokers() has none.
  Result<std::vector<Topic>> describe(std::span<const Listing> topics,
                                      std::int32_t page_size = 2000);
  Result<std::map<TopicPartition, Reassignment>> reassignments();
  // The groups or the metrics subscriptions.
  Result<std::vector<std::string>> names_of(metadata::ConfigResourceType type);
  Result<std::vector<Quota>> quotas(const QuotaFilter& filter);
  Result<DescribeUserScramCredentialsResponse> passwords(const std::optional<std::string>& user);

 private:
  Result<const metadata::Image*> image();
  Result<> describe_page(std::span<const Listing> topics, std::int32_t page_size,
                         std::vector<Topic>& described);

  client::Admin& admin_;
  std::optional<LiveLog> log_;
};

bool is_internal_topic(std::string_view name);

// As `1,2,3`.
std::string with_commas(const NodeIds& brokers);

}  // namespace keelson::tools
