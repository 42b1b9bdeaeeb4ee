#include "tools/admin/log_dirs.h"

#include <fmt/ostream.h>

#include "base/text.h"
#include "protocol/log_messages.h"

namespace keelson::tools {
namespace {

Result<> check_reaches_brokers(const client::Admin& admin, const std::set<NodeId>& brokers) {
  if (brokers.empty() || !admin.asks_controllers()) return {};
  return fail(
      R"(only brokers know their directories; use --bootstrap-server, or "any" in "log_dirs")");
}

// False if the broker does not hold the replica yet.
Result<bool> start_move(client::Admin& admin, const Replica& replica, const std::string& path) {
  const auto& [broker, partition] = replica;
  const AlterReplicaLogDirsRequest request{{{path, {{partition.topic, {partition.index}}}}}};
  for (const auto& topic : TRY(admin.call_node(broker, request)).results) {
    for (const auto& outcome : topic.partitions) {
      if (outcome.error_code == ErrorCode::replica_not_available) return false;
      TRY(client::check_outcome(outcome, "move {} on broker {} to {}", partition.to_string(),
                                broker, quote(path)));
    }
  }
  return true;
}

std::string describe_move(const Replica& replica, const std::string& target,
                          const ReplicaPlace& place) {
  const std::string name = replica.partition.to_string();
  if (!place.current) {
    return fmt::format(
        "Partition {} is not found in any live log dir on broker {}. There is likely an offline "
        "log directory on the broker.",
        name, replica.broker);
  }
  if (place.future == target)
    return fmt::format("Reassignment of replica {}-{} is still in progress.", name, replica.broker);
  if (place.future)
    return fmt::format("Partition {} on broker {} is being moved to log dir {} instead of {}.",
                       name, replica.broker, *place.future, target);
  if (place.current == target)
    return fmt::format("Reassignment of replica {}-{} completed successfully.", name,
                       replica.broker);
  return fmt::format("Partition {} on broker {} is not being moved from log dir {} to {}.", name,
                     replica.broker, *place.current, target);
}

}  // namespace

ReplicaPaths paths_in(const Placements& placements) {
  ReplicaPaths paths;
  for (const auto& [partition, placement] : placements) {
    for (const auto& [broker, path] : placement.log_dirs) paths[{broker, partition}] = path;
  }
  return paths;
}

std::set<NodeId> brokers_of(const ReplicaPaths& replicas) {
  std::set<NodeId> brokers;
  for (const auto& [replica, path] : replicas) brokers.insert(replica.broker);
  return brokers;
}

Result<std::map<Replica, ReplicaPlace>> locate_replicas(client::Admin& admin,
                                                        const std::set<NodeId>& brokers) {
  TRY(check_reaches_brokers(admin, brokers));
  std::map<Replica, ReplicaPlace> places;
  for (const NodeId broker : brokers) {
    const DescribeLogDirsResponse response =
        TRY(admin.call_node(broker, DescribeLogDirsRequest{std::nullopt}));
    TRY(client::check_outcome(response, "list the directories of broker {}", broker));
    for (const auto& directory : response.results) {
      for (const auto& topic : directory.topics) {
        for (const auto& partition : topic.partitions) {
          ReplicaPlace& place = places[{broker, {topic.name, partition.partition_index}}];
          (partition.is_future_key ? place.future : place.current) = directory.log_dir;
        }
      }
    }
  }
  return places;
}

Result<> start_moves(client::Admin& admin, ReplicaPaths targets, Duration patience,
                     std::ostream& out) {
  const Instant deadline = Instant::clock::now() + patience;
  auto places = TRY(locate_replicas(admin, brokers_of(targets)));
  for (;; admin.pause()) {
    for (const auto& [replica, path] : std::exchange(targets, {})) {
      // A file for a rollback names where each replica was, and the built-in broker moves none.
      const bool is_there = places[replica].current == path && !places[replica].future;
      if (!is_there && !TRY(start_move(admin, replica, path))) {
        targets[replica] = path;
        continue;
      }
      fmt::print(out,
                 "Successfully started moving log directory to {} for replica {} with broker {} \n",
                 path, replica.partition.to_string(), replica.broker);
    }
    if (targets.empty()) return {};
    if (Instant::clock::now() < deadline) continue;
    const Replica& first = targets.begin()->first;
    return fail("broker {} does not hold {} yet, so it cannot move it; try again with --additional",
                first.broker, first.partition.to_string());
  }
}

Result<bool> verify_moves(client::Admin& admin, const ReplicaPaths& targets, std::ostream& out) {
  auto places = TRY(locate_replicas(admin, brokers_of(targets)));
  bool are_over = true;
  for (const auto& [replica, path] : targets) {
    out << describe_move(replica, path, places[replica]) << '\n';
    are_over &= places[replica].current && !places[replica].future;
  }
  if (targets.empty()) out << '\n';
  return are_over;
}

Result<> cancel_moves(client::Admin& admin, const ReplicaPaths& targets, Duration patience,
                      std::ostream& out) {
  ReplicaPaths back;
  for (const auto& [replica, place] : TRY(locate_replicas(admin, brokers_of(targets)))) {
    if (place.current && place.future && targets.contains(replica)) back[replica] = *place.current;
  }
  if (back.empty()) out << "None of the specified partition moves are active.\n";
  return start_moves(admin, std::move(back), patience, out);
}

}  // namespace keelson::tools
