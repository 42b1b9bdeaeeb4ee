#include "tools/status/diagnosis.h"

#include <algorithm>

#include "protocol/features.h"
#include "tools/metadata/times.h"

namespace keelson::tools {
namespace {

using Replica = Observation::Replica;

// A rolling restart of three causes fewer.
constexpr int flapping_elections = 4;

std::string ids(const NodeIds& nodes) { return fmt::format("{}", fmt::join(nodes, ", ")); }

std::int16_t newest_version(const std::vector<FeatureRange>& features) {
  const auto found = std::ranges::find(features, feature::metadata_version, &FeatureRange::name);
  return found != features.end() ? found->max_supported_version : level_of(MetadataVersion::oldest);
}

// Kafka's unclean election takes the first live replica, even one that is only being added.
bool is_moving_without_leader(const metadata::Image& image) {
  bool found = false;
  for (const auto& [id, topic] : image.topics) {
    topic.partitions.for_each_leaderless([&](std::int32_t, const metadata::Partition& partition) {
      found = found || !partition.adding_replicas.empty();
    });
  }
  return found;
}

Problem without_leader(const Observation& seen) {
  if (seen.refusal) {
    return {Health::unknown, "refused", "This command is turned away, so the cluster may be well.",
            seen.refusal->message + '.'};
  }
  const auto answering = seen.answering();
  if (answering == 0) {
    return {
        Health::no_leader, "unreachable", "No controller answers.",
        "See what each address gave. Check the addresses, and that the controllers are running."};
  }
  if (2 * answering > std::ssize(seen.contacts)) {
    return {Health::no_leader, "no_leader",
            fmt::format("{} controllers answer, but none as the leader: {}.", answering,
                        seen.metadata.error().message),
            "Start any voter that is down, since one that has lost its log does not vote. Their "
            "logs say what each is waiting for. Check that they reach each other, and that you may "
            "describe the cluster."};
  }
  return {Health::no_leader, "no_majority",
          fmt::format("There is no majority: {} of {} controllers answer.", answering,
                      seen.contacts.size()),
          "Start the others on their own directories, and do not format them. Brokers go on "
          "serving meanwhile. If they are gone for good, follow docs/recovery.md."};
}

class Diagnosis {
 public:
  explicit Diagnosis(const Observation& seen) : quorum_(seen.quorum.value()) {
    for (const Contact& rival : seen.rivals) report_rival(rival);
    check_voters();
    const auto& metadata = seen.metadata;
    if (!metadata) {
      add(Health::degraded, "no_metadata",
          fmt::format("Brokers and partitions are unknown: {}.", metadata.error().message),
          "Remove that cause, and ask again.");
      return;
    }
    check_partitions(*metadata);
    check_brokers(*metadata);
    check_observers(metadata->image);
    check_layout(*metadata);
    check_registrations(metadata->image);
    if (metadata->recent_elections >= flapping_elections) {
      add(Health::healthy, "flapping",
          fmt::format("The leader is flapping: there were {} elections in {}.",
                      metadata->recent_elections, rough_span(Observation::recently)),
          "The controllers' logs give the cause of each. Look for crashes, a slow disk, a starved "
          "CPU or a lossy network.");
    }
  }

  std::vector<Problem> take() && { return std::move(problems_); }

 private:
  void add(Health health, std::string_view kind, std::string text, std::string remedy) {
    problems_.push_back({health, kind, std::move(text), std::move(remedy)});
  }

  [[nodiscard]] const Replica* fetching(NodeId id) const {
    const auto found = std::ranges::find_if(quorum_.replicas, [&](const Replica& replica) {
      return replica.key.id == id && replica.is_up;
    });
    return found != quorum_.replicas.end() ? &*found : nullptr;
  }

  [[nodiscard]] bool is_static() const { return quorum_.replicas.front().key.directory.is_zero(); }

  void report_rival(const Contact& rival) {
    const auto& other = rival.quorum.value().quorum;
    add(Health::degraded, "two_quorums",
        fmt::format("Another quorum has this cluster id: node {} leads it at {}, in epoch {}.",
                    other.leader_id, rival.address, other.leader_epoch),
        "Restart no broker, and stop the controllers of the quorum that the brokers do not follow. "
        "Keep their directories, and see docs/recovery.md.");
  }

  void check_voters() {
    if (2 * quorum_.voters_up() <= quorum_.voters()) {
      add(Health::no_leader, "no_majority",
          "There is no majority: the leader can commit nothing, and is about to resign.",
          "Start the other voters on their own directories, and do not format them.");
    }
    for (const Replica& voter : quorum_.replicas) {
      if (voter.is_voter) voter.is_up ? check_running_voter(voter) : report_missing_voter(voter);
    }
    if (!quorum_.unchecked.empty()) {
      add(Health::healthy, "addresses_unchecked",
          fmt::format("These addresses of voters do not answer from here, and are taken on trust: "
                      "{}.",
                      fmt::join(quorum_.unchecked, ", ")),
          "To check them, run this on a controller's host.");
    }
    if (quorum_.voters() % 2 == 0) {
      add(Health::healthy, "even_voters",
          fmt::format("There is an even number of voters: {} outlive no more failures than {}.",
                      quorum_.voters(), quorum_.voters() - 1),
          is_static() ? "Make the quorum dynamic, as docs/operations.md says, and then add or "
                        "remove one."
                      : "Add or remove one.");
    }
  }

  void check_running_voter(const Replica& voter) {
    if (voter.address_fault) {
      add(Health::degraded, "voter_unreachable",
          fmt::format("Voter {} fetches, but could not be called in an election: {}.", voter.key.id,
                      *voter.address_fault),
          fmt::format("Correct its advertised.listeners{}, and restart it before any other voter. "
                      "If the address is right, open the way to it.",
                      is_static() ? " or its entry in controller.quorum.voters" : ""));
    }
    if (!voter.has_caught_up) {
      add(Health::degraded, "voter_behind",
          fmt::format("Voter {} is still catching up with the log.", voter.key.id),
          "Wait for it, and stop no other voter meanwhile.");
    }
  }

  void report_missing_voter(const Replica& voter) {
    const auto& [id, directory] = voter.key;
    if (const Replica* successor = fetching(id)) {
      return add(
          Health::degraded, "new_disk",
          fmt::format("Voter {} is back with a new disk, {}, and has no vote.", id,
                      successor->key.directory),
          fmt::format("Run `keelson metadata-quorum --bootstrap-controller HOST:PORT "
                      "remove-controller -i {} -d {}`, and then `add-controller` on its host.",
                      id, directory));
    }
    add(Health::degraded, "voter_down",
        fmt::format("Voter {} is down: it has not fetched {}.", id,
                    voter.silence ? "for " + rough_span(*voter.silence) : "from this leader"),
        "Start it. If it is running, its log says why it cannot reach the leader.");
  }

  void check_partitions(const Observation::Metadata& metadata) {
    if (const std::int64_t count = metadata.census.offline; count > 0) {
      add(Health::degraded, "offline_partitions",
          fmt::format("Partitions without a leader: {}.", count),
          fmt::format(
              "Start every broker that has a copy. `keelson topics --describe "
              "--unavailable-partitions --bootstrap-controller HOST:PORT` names those that are "
              "known to be complete, under Isr or Elr. Only if none of its Replicas is there and "
              "will return, {}elect a surviving replica, which loses the records that it lacks: "
              "`keelson leader-election --bootstrap-controller HOST:PORT --election-type unclean "
              "--topic TOPIC --partition N`. Start no move until then.",
              is_moving_without_leader(metadata.image)
                  ? "repeat each move that is under way, with --additional and a surviving replica "
                    "first in the list, and then "
                  : ""));
    }
    if (const std::int64_t count = metadata.census.under_replicated; count > 0) {
      add(Health::degraded, "under_replicated",
          fmt::format("Partitions with a replica out of sync: {}.", count),
          "`keelson topics --describe --under-replicated-partitions --bootstrap-controller "
          "HOST:PORT` shows which brokers are missing from the ISRs.");
    }
  }

  void report_nodes(const NodeIds& nodes, std::string_view kind, std::string_view state,
                    std::string remedy) {
    if (nodes.empty()) return;
    add(Health::degraded, kind, fmt::format("These {}: {}.", state, ids(nodes)), std::move(remedy));
  }

  void check_brokers(const Observation::Metadata& metadata) {
    NodeIds stopped;
    NodeIds kept_out;
    NodeIds silent;
    for (const auto& [id, broker] : metadata.image.brokers) {
      const bool runs = fetching(id) != nullptr;
      if (broker.fenced) (runs ? kept_out : stopped).push_back(id);
      if (!broker.fenced && !runs) silent.push_back(id);
    }
    report_nodes(stopped, "broker_down", "brokers are fenced",
                 fmt::format("Start them. For one that is gone for good, {}move its partitions "
                             "and run `keelson cluster unregister --bootstrap-controller "
                             "HOST:PORT --id ID`.",
                             metadata.census.offline > 0
                                 ? "first give every partition a leader, as above. Only then "
                                 : ""));
    report_nodes(kept_out, "broker_down", "brokers run, but are fenced",
                 "Wait for one that is starting or stopping. Restart the others, one at a time; "
                 "the leader's log says why they are kept out.");
    report_nodes(silent, "broker_silent", "brokers are not fenced yet, but do not fetch",
                 "Start them. If one is running, its log says why it cannot reach the leader.");
    report_nodes(metadata.unconfirmed, "just_rebuilt",
                 "brokers have had no time to be fenced since the quorum was rebuilt, and may "
                 "need a restart",
                 "Ask again once broker.session.timeout.ms has passed.");
  }

  void check_observers(const metadata::Image& image) {
    // Until controllers register, one that does not vote looks the same as such a broker.
    if (!image.supports(MetadataVersion::controller_registration)) return;
    NodeIds unknown;
    for (const Replica& replica : quorum_.replicas) {
      const NodeId id = replica.key.id;
      if (!replica.is_voter && replica.is_up && !image.brokers.contains(id) &&
          !image.controllers.contains(id))
        unknown.push_back(id);
    }
    report_nodes(unknown, "not_registered", "nodes run, but are not registered",
                 "Wait for one that is starting. Restart a broker that is newer than the copy "
                 "that the quorum was rebuilt from. If the controllers were formatted again, "
                 "restart none, and see docs/recovery.md.");
  }

  void check_layout(const Observation::Metadata& metadata) {
    NodeIds combined;
    for (const Replica& voter : quorum_.replicas) {
      if (voter.is_voter && metadata.image.brokers.contains(voter.key.id))
        combined.push_back(voter.key.id);
    }
    if (combined.empty()) return;
    add(Health::healthy, "combined_roles",
        fmt::format("These controllers share a process with a broker, and so its load and its "
                    "restarts: {}.",
                    ids(combined)),
        "For production, give the controllers processes of their own.");
  }

  // An upgrade needs the support of every registered node, running or not.
  void check_registrations(const metadata::Image& image) {
    struct Registered {
      NodeId id;
      std::string_view role;
      std::int16_t newest;
    };
    std::vector<Registered> dead;
    std::int16_t reachable = level_of(MetadataVersion::latest);
    const auto note = [&](Registered node, bool is_alive) {
      is_alive ? void(reachable = std::min(reachable, node.newest)) : dead.push_back(node);
    };
    for (const auto& [id, broker] : image.brokers)
      note({id, "broker", newest_version(broker.features)},
           !broker.fenced || fetching(id) != nullptr);
    for (const auto& [id, controller] : image.controllers) {
      const auto is_its_voter = [&id = id](const Replica& replica) {
        return replica.is_voter && replica.key.id == id;
      };
      note({id, "controller", newest_version(controller.features)},
           fetching(id) != nullptr || std::ranges::any_of(quorum_.replicas, is_its_voter));
    }
    for (const auto& [id, role, newest] : dead) {
      if (newest >= reachable) continue;
      const auto version = metadata_version_at(newest);
      add(Health::healthy, "blocks_upgrade",
          fmt::format("The {} {} is not running, and its registration keeps metadata.version from "
                      "rising past {}.",
                      role, id, version ? to_string(*version) : fmt::to_string(newest)),
          fmt::format("Start it on a newer release or, if it is gone for good{}, run `keelson "
                      "cluster unregister{} --bootstrap-controller HOST:PORT --id {}`.",
                      role == "broker" ? " and its partitions have been moved" : "",
                      role == "broker" ? "" : "-controller", id));
    }
  }

  const Observation::Quorum& quorum_;
  std::vector<Problem> problems_;
};

}  // namespace

std::vector<Problem> diagnose(const Observation& seen) {
  if (!seen.quorum) return {without_leader(seen)};
  std::vector<Problem> problems = Diagnosis(seen).take();
  std::ranges::stable_sort(problems, std::greater(), &Problem::health);
  return problems;
}

Health health_of(const std::vector<Problem>& problems) {
  return problems.empty() ? Health::healthy : problems.front().health;
}

}  // namespace keelson::tools
