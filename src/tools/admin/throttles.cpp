#include "tools/admin/throttles.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "base/log.h"
#include "tools/admin/configs.h"
#include "tools/admin/java_order.h"

namespace keelson::tools {
namespace {

using metadata::ConfigResourceType;

constexpr auto leader_rate = "leader.replication.throttled.rate";
constexpr auto follower_rate = "follower.replication.throttled.rate";
constexpr auto directory_rate = "replica.alter.log.dirs.io.max.bytes.per.second";
constexpr auto leader_replicas = "leader.replication.throttled.replicas";
constexpr auto follower_replicas = "follower.replication.throttled.replicas";

Result<> alter_brokers(client::Admin& admin, const auto& brokers, const ConfigChanges& changes) {
  for (const NodeId broker : brokers)
    TRY(alter_resource(admin, {ConfigResourceType::broker, fmt::to_string(broker.value)}, changes));
  return {};
}

}  // namespace

Result<> throttle_replication(client::Admin& admin, const std::vector<Catalog::Broker>& live,
                              const std::map<TopicPartition, Reassignment>& moves,
                              std::int64_t bytes_per_second, std::ostream& out) {
  struct Throttled {
    std::set<std::string> sources;
    std::set<std::string> destinations;
  };
  std::map<std::string, Throttled> topics;
  std::map<NodeId, bool> receives;
  for (const auto& [partition, move] : moves) {
    Throttled& topic = topics[partition.topic];
    for (const NodeId broker : move.replicas) {
      (metadata::contains(move.adding, broker) ? topic.destinations : topic.sources)
          .insert(fmt::format("{}:{}", partition.index, broker));
      receives[broker] |= metadata::contains(move.adding, broker);
    }
  }
  for (const auto& [name, topic] : topics) {
    TRY(alter_resource(
        admin, {ConfigResourceType::topic, name},
        {{leader_replicas, fmt::format("{}", fmt::join(topic.sources, ","))},
         {follower_replicas, fmt::format("{}", fmt::join(topic.destinations, ","))}}));
  }
  const std::string rate = fmt::to_string(bytes_per_second);
  for (const auto& [broker, is_destination] : receives) {
    const Result<> set =
        std::ranges::count(live, broker, &Catalog::Broker::broker_id) > 0
            ? alter_brokers(admin, std::array{broker}, {{leader_rate, rate}, {follower_rate, rate}})
            : Result<>();
    if (!set && is_destination) return set;
    // It may have died just now, and the destinations' limits hold without it.
    if (!set) log::warn("Broker {} is not throttled: {}", broker, set.error().message);
  }
  fmt::print(out, "The inter-broker throttle limit was set to {} B/s\n", rate);
  return {};
}

Result<> throttle_directory_moves(client::Admin& admin, const std::set<NodeId>& brokers,
                                  std::int64_t bytes_per_second, std::ostream& out) {
  TRY(alter_brokers(admin, brokers, {{directory_rate, fmt::to_string(bytes_per_second)}}));
  fmt::print(out, "The replica-alter-dir throttle limit was set to {} B/s\n", bytes_per_second);
  return {};
}

Result<> clear_throttles(client::Admin& admin, const Placements& placements, std::ostream& out) {
  std::set<NodeId> ids;
  std::vector<std::string> topics;
  for (const Catalog::Broker& broker : TRY(Catalog(admin).brokers())) ids.insert(broker.broker_id);
  for (const auto& [partition, placement] : placements) {
    ids.insert(placement.replicas.begin(), placement.replicas.end());
    if (topics.empty() || topics.back() != partition.topic) topics.push_back(partition.topic);
  }
  std::vector<NodeId> brokers(ids.begin(), ids.end());
  order_as_java(brokers, java_buckets(brokers.size()), [](NodeId id) { return id.value; });
  order_as_java(topics);

  fmt::print(out, "Clearing broker-level throttles on broker{} {}\n",
             brokers.size() == 1 ? "" : "s", fmt::join(brokers, ","));
  // A dead broker must not leave the others throttled.
  std::vector<std::string> faults;
  const auto note = [&](const Result<>& cleared) {
    if (!cleared) faults.push_back(cleared.error().message);
  };
  for (const NodeId broker : brokers) {
    note(alter_brokers(admin, std::array{broker},
                       {{leader_rate, {}}, {follower_rate, {}}, {directory_rate, {}}}));
  }
  fmt::print(out, "Clearing topic-level throttles on topic{} {}\n", topics.size() == 1 ? "" : "s",
             fmt::join(topics, ","));
  for (const std::string& topic : topics) {
    note(alter_resource(admin, {ConfigResourceType::topic, topic},
                        {{leader_replicas, {}}, {follower_replicas, {}}}));
  }
  if (faults.empty()) return {};
  return fail("all throttles were cleared but these:\n{}", fmt::join(faults, "\n"));
}

}  // namespace keelson::tools
