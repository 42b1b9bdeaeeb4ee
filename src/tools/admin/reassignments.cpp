#include "tools/admin/reassignments.h"

#include <fmt/ostream.h>

#include "base/log.h"
#include "controller/partition_change.h"
#include "controller/placement.h"
#include "protocol/partition_messages.h"
#include "tools/admin/log_dirs.h"
#include "tools/admin/throttles.h"

namespace keelson::tools {
namespace {

using controller::without;
using Moves = std::map<TopicPartition, Reassignment>;
// No replicas cancel a partition's reassignment.
using Orders = std::map<TopicPartition, std::optional<NodeIds>>;

std::set<std::string> topics_of(const Placements& placements) {
  std::set<std::string> topics;
  for (const auto& [partition, placement] : placements) topics.insert(partition.topic);
  return topics;
}

// Of those that exist.
Result<Placements> current_placements(Catalog& catalog, const std::set<std::string>& topics) {
  std::vector<Catalog::Listing> listings = TRY(catalog.topics());
  std::erase_if(listings,
                [&](const Catalog::Listing& topic) { return !topics.contains(topic.name); });
  Placements placements;
  for (const Catalog::Topic& topic : TRY(catalog.describe(listings))) {
    for (const auto& partition : topic.partitions)
      placements[{topic.name.value_or(""), partition.partition_index}] = {partition.replica_nodes};
  }
  return placements;
}

// A broker that does not say may be the one that is being emptied, so it holds nothing up.
void add_directories(client::Admin& admin, const std::vector<Catalog::Broker>& live,
                     Placements& placements) {
  if (admin.asks_controllers()) return;
  std::set<NodeId> holders;
  for (const auto& [partition, placement] : placements)
    holders.insert(placement.replicas.begin(), placement.replicas.end());
  for (const Catalog::Broker& broker : live) {
    if (!holders.contains(broker.broker_id)) continue;
    const auto places = locate_replicas(admin, {broker.broker_id});
    if (!places) {
      log::warn("{}; its directories are given as any", places.error().message);
      continue;
    }
    for (const auto& [replica, place] : *places) {
      const auto found = placements.find(replica.partition);
      if (found != placements.end() && place.current)
        found->second.log_dirs[replica.broker] = *place.current;
    }
  }
}

Result<const Catalog::Broker*> find_broker(const std::vector<Catalog::Broker>& live, NodeId id) {
  const auto found = std::ranges::find(live, id, &Catalog::Broker::broker_id);
  if (found == live.end())
    return fail("Unknown broker id {}; it is fenced, or was never registered", id);
  return &*found;
}

// All that a placer looks at.
Result<metadata::Image> image_of(const std::set<NodeId>& ids,
                                 const std::vector<Catalog::Broker>& live, bool minds_racks) {
  metadata::Image image;
  std::size_t with_rack = 0;
  for (const NodeId id : ids) {
    const std::optional<std::string>& rack = TRY(find_broker(live, id))->rack;
    image.brokers.edit(id) = {
        {.broker_id = id, .rack = minds_racks ? rack : std::nullopt, .fenced = false}};
    with_rack += rack ? 1 : 0;
  }
  if (minds_racks && with_rack > 0 && with_rack < ids.size())
    return fail("only some of the brokers have a rack; give --disable-rack-aware");
  return image;
}

// In requests of a size that a controller takes. Prints the partitions.
Result<> send_orders(client::Admin& admin, const Orders& orders, bool may_change_factor,
                     std::string_view verb, std::ostream& out) {
  constexpr std::size_t per_request = 5000;
  std::vector<std::string> done;
  std::vector<std::string> faults;
  for (auto next = orders.begin(); next != orders.end();) {
    AlterPartitionReassignmentsRequest request{.allow_replication_factor_change =
                                                   may_change_factor};
    for (std::size_t count = 0; next != orders.end() && count < per_request; ++next, ++count) {
      const auto& [partition, replicas] = *next;
      if (request.topics.empty() || request.topics.back().name != partition.topic)
        request.topics.push_back({partition.topic});
      request.topics.back().partitions.push_back({partition.index, replicas});
      done.push_back(partition.to_string());
    }
    const auto response = TRY(admin.call(request));
    TRY(client::check_outcome(response, "change the reassignments"));
    for (const auto& topic : response.responses) {
      for (const auto& outcome : topic.partitions) {
        if (outcome.error_code == ErrorCode::none) continue;
        faults.push_back(fmt::format("{}-{}: {}", topic.name, outcome.partition_index,
                                     client::explain_error(outcome)));
      }
    }
  }
  if (!faults.empty()) return fail("all were {} but these:\n{}", verb, fmt::join(faults, "\n"));
  fmt::print(out, "Successfully {} partition reassignment{} for{} {}\n", verb,
             done.size() == 1 ? "" : "s", verb == "cancelled" ? ":" : "", fmt::join(done, ","));
  return {};
}

Result<> set_throttles(client::Admin& admin, const std::vector<Catalog::Broker>& live, Moves moves,
                       const Placements& current, const Placements& targets,
                       const ReassignOptions& options, std::ostream& out) {
  if (!options.throttle && !options.directory_throttle) return {};
  out << "Warning: You must run --verify periodically, until the reassignment completes, to ensure "
         "the throttle is removed.\n";
  for (const auto& [partition, target] : targets) {
    Reassignment& move = moves[partition];
    move.replicas = without(current.at(partition).replicas, move.adding);
    move.adding = without(target.replicas, move.replicas);
    move.replicas.insert(move.replicas.end(), move.adding.begin(), move.adding.end());
  }
  if (options.throttle) TRY(throttle_replication(admin, live, moves, *options.throttle, out));
  if (!options.directory_throttle) return {};
  return throttle_directory_moves(admin, brokers_of(paths_in(targets)), *options.directory_throttle,
                                  out);
}

}  // namespace

Result<> propose_reassignment(client::Admin& admin, const std::set<std::string>& topics,
                              const std::set<NodeId>& brokers, bool minds_racks,
                              std::ostream& out) {
  Catalog catalog(admin);
  const std::vector<Catalog::Broker> live = TRY(catalog.brokers());
  Placements current = TRY(current_placements(catalog, topics));
  for (const std::string& topic : topics) {
    if (!current.contains({topic, 0}))
      return fail("Topic {} not found; `keelson topics --list` shows those that exist",
                  quote(topic));
  }
  add_directories(admin, live, current);

  const metadata::Image image = TRY(image_of(brokers, live, minds_racks));
  Random random = Random::from_system();
  controller::ReplicaPlacer placer(image, random);
  Placements proposed;
  for (const auto& [partition, placement] : current) {
    const auto factor = static_cast<int>(current.at({partition.topic, 0}).replicas.size());
    if (!placer.check_factor(factor))
      return fail("{} has {} replicas, so --broker-list needs that many", quote(partition.topic),
                  factor);
    proposed[partition] = {placer.place(factor)};
  }
  fmt::print(out,
             "Current partition replica assignment\n{}\n\nProposed partition reassignment "
             "configuration\n{}\n",
             to_json(current), to_json(proposed));
  return {};
}

Result<> start_reassignment(client::Admin& admin, const Placements& targets,
                            const ReassignOptions& options, std::ostream& out) {
  Catalog catalog(admin);
  const Moves ongoing = TRY(catalog.reassignments());
  if (!ongoing.empty() && !options.additional) {
    return fail(
        "a reassignment is under way; give --additional to start another, or to change its "
        "throttle");
  }
  if (!options.may_change_factor &&
      !TRY(admin.offers(AlterPartitionReassignmentsRequest::schema, 1)))
    return fail(
        "this cluster is too old to heed --disallow-replication-factor-change; leave it out");
  if (admin.asks_controllers())
    TRY(locate_replicas(admin, brokers_of(paths_in(targets))));  // Fails before any change.
  const std::vector<Catalog::Broker> live = TRY(catalog.brokers());
  Placements current = TRY(current_placements(catalog, topics_of(targets)));
  std::erase_if(current, [&](const auto& entry) { return !targets.contains(entry.first); });
  Orders orders;
  for (const auto& [partition, target] : targets) {
    if (!current.contains(partition))
      return fail("there is no partition {}", quote(partition.to_string()));
    for (const NodeId broker : target.replicas) TRY(find_broker(live, broker));
    orders[partition] = target.replicas;
  }
  add_directories(admin, live, current);
  fmt::print(out,
             "Current partition replica assignment\n\n{}\n\nSave this to use as the "
             "--reassignment-json-file option during rollback\n",
             to_json(current));

  Result<> started =
      set_throttles(admin, live, ongoing, current, targets, options, out).and_then([&] {
        return send_orders(admin, orders, options.may_change_factor, "started", out);
      });
  if (!started) {
    // Nobody runs --verify for a move that never began.
    const Result<Moves> moves = catalog.reassignments();
    if ((options.throttle || options.directory_throttle) && moves && moves->empty())
      std::ignore = clear_throttles(admin, targets, out);
    return started;
  }
  return start_moves(admin, paths_in(targets), options.directory_patience, out);
}

Result<> verify_reassignment(client::Admin& admin, const Placements& targets,
                             const ReassignOptions& options, std::ostream& out) {
  Catalog catalog(admin);
  const Moves ongoing = TRY(catalog.reassignments());
  Placements current = TRY(current_placements(catalog, topics_of(targets)));
  out << "Status of partition reassignment:\n";
  for (const auto& [partition, target] : targets) {
    const NodeIds& replicas = current[partition].replicas;
    if (ongoing.contains(partition) || replicas == target.replicas) {
      fmt::print(out, "Reassignment of partition {} is {}.\n", partition.to_string(),
                 ongoing.contains(partition) ? "still in progress" : "completed");
    } else {
      fmt::print(out,
                 "There is no active reassignment of partition {}, but replica set is {} rather "
                 "than {}.\n",
                 partition.to_string(), with_commas(replicas), with_commas(target.replicas));
    }
  }
  const bool is_over = TRY(verify_moves(admin, paths_in(targets), out)) && ongoing.empty();
  return is_over && !options.preserves_throttles ? clear_throttles(admin, targets, out)
                                                 : Result<>();
}

Result<> cancel_reassignment(client::Admin& admin, const Placements& targets,
                             const ReassignOptions& options, std::ostream& out) {
  Orders orders;
  for (const auto& [partition, move] : TRY(Catalog(admin).reassignments())) {
    if (targets.contains(partition)) orders[partition] = std::nullopt;
  }
  if (orders.empty()) out << "None of the specified partition reassignments are active.\n";
  if (!orders.empty()) TRY(send_orders(admin, orders, true, "cancelled", out));
  TRY(cancel_moves(admin, paths_in(targets), options.directory_patience, out));
  return options.preserves_throttles ? Result<>() : clear_throttles(admin, targets, out);
}

Result<> list_reassignments(client::Admin& admin, std::ostream& out) {
  const Moves ongoing = TRY(Catalog(admin).reassignments());
  out << (ongoing.empty() ? "No partition reassignments found.\n"
                          : "Current partition reassignments:\n");
  for (const auto& [partition, move] : ongoing) {
    fmt::print(out, "{}: replicas: {}.", partition.to_string(), with_commas(move.replicas));
    if (!move.adding.empty()) fmt::print(out, " adding: {}.", with_commas(move.adding));
    if (!move.removing.empty()) fmt::print(out, " removing: {}.", with_commas(move.removing));
    out << '\n';
  }
  return {};
}

}  // namespace keelson::tools
