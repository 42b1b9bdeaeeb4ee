#include "tools/recovery/rebuild.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "node/startup.h"
#include "storage/file_names.h"
#include "tools/metadata/times.h"
#include "tools/recovery/destination.h"
#include "tools/recovery/leap.h"
#include "tools/recovery/running_nodes.h"
#include "tools/recovery/source.h"

namespace keelson::tools {
namespace {

using storage::Path;

// Brokers from before this cannot read voters in the log.
constexpr MetadataVersion first_dynamic{21};  // 3.9-IV0

struct Plan {
  const Source& source;
  Replayed kept;
  LogEnd resume_at;
  metadata::Image image;  // To resume with.
  bool is_dynamic = false;
  std::vector<std::string> doubts;
  std::vector<std::string> losses;  // Each needs --accept-data-loss.
};

// For the same command to be run again, the node's own log is read from where that run put it.
Path where_to_read(storage::Disk& disk, const Path& path, const Path& metadata_dir,
                   std::optional<Offset> until) {
  const Path folder = storage::partition_directory(metadata_dir);
  const auto is_named = [&](const Path& own) {
    std::error_code unseen;
    return weakly_canonical(path / "x", unseen) == weakly_canonical(own / "x", unseen) && !unseen;
  };
  if (!is_named(metadata_dir) && !is_named(folder)) return path;
  std::vector<Path> logs = logs_set_aside(disk, metadata_dir);
  if (disk.exists(folder).value_or(true)) logs.insert(logs.begin(), path);
  const auto can_serve = std::ranges::find_if(logs, [&](const Path& candidate) {
    if (!until) return true;
    // A rebuilt log that no node has run on cannot be cut, but the one before it can.
    const auto log = StoredLog::open(disk, candidate);
    return !log || !log->survey().segments.empty() || *until >= log->end().offset;
  });
  return can_serve != logs.end() ? *can_serve : path;
}

Result<std::vector<Source>> open_sources(storage::Disk& disk, const config::NodeConfig& config,
                                         const RebuildOptions& options) {
  const Path metadata_dir = storage::configured_directories(config).front();
  std::vector<Source> sources;
  for (const std::string& path : options.sources) {
    Result<Source> source =
        Source::open(disk, where_to_read(disk, path, metadata_dir, options.until));
    if (!source) return fail("--from {}: {}", path, source.error().message);
    sources.push_back(*std::move(source));
  }
  TRY(rank(sources));
  for (const Source& other : sources) {
    if (!has_forgotten(other, sources.front())) continue;
    return fail(
        "{0} is newer than {1}, but has never held its topics; if {0} was formatted again, leave "
        "it out, and otherwise the other",
        other.path.string(), sources.front().path.string());
  }
  return sources;
}

Result<Plan> make_plan(const std::vector<Source>& sources, const Result<Source>& own,
                       const RebuildOptions& options, Timestamp now) {
  const Source& best = sources.front();
  Plan plan{best, TRY(best.state_before(options.until))};
  plan.is_dynamic =
      plan.kept.voters.kraft_version() > 0 || plan.kept.image().supports(first_dynamic);
  if (!best.log) plan.losses.emplace_back("The newest source is a backup.");
  if (!best.faults.empty() && !(options.until && *options.until <= best.end.offset))
    plan.losses.push_back(
        fmt::format("The source may once have held more: {}.", best.faults.front()));

  if (plan.kept.image().brokers.size() == 0)
    plan.doubts.emplace_back(
        "The source knows no broker. If it is a controller that was formatted again, do not use "
        "it.");
  for (const Source& source : sources) {
    const auto topics = topics_only_in(source.state.image(), best.state.image());
    if (topics.empty()) continue;
    plan.doubts.push_back(
        fmt::format("The topics {}, which {} has, unless they have been deleted since.",
                    abridge(topics), source.path.string()));
  }

  Leap leap(now - plan.kept.timestamp);
  LogEnd reached;
  const auto pass = [&](const Source& source) {
    leap.start_past(source.state.image());
    reached = {std::max(reached.epoch, source.election_epoch),
               std::max(reached.offset, source.end.offset)};
  };
  std::ranges::for_each(sources, pass);
  if (own) {
    pass(*own);
    const auto topics = topics_only_in(own->state.image(), best.state.image());
    if (own->end > best.end && !topics.empty()) {
      plan.losses.push_back(fmt::format(
          "This node's own log is newer, and has the topics {}; add --from {} to use it.",
          abridge(topics), own->path.string()));
    }
  }
  plan.resume_at = TRY(leap.past(reached));
  plan.image = TRY(leap.applied_to(plan.kept.image()));
  return plan;
}

// Fails beside an old controller, and adds what the brokers would lose to the plan.
Result<> ask_running_nodes(const RunningNodes& running, const std::vector<Source>& sources,
                           const Result<Source>& own, Plan& plan) {
  std::vector<const Replayed*> logs;
  NodeIds copied;
  for (const Source& source : sources) {
    logs.push_back(&source.state);
    if (source.node) copied.push_back(*source.node);
  }
  if (own) logs.push_back(&own->state);
  const Source& best = plan.source;
  TRY(running.check_quorum_is_gone(best.cluster_id, logs));

  const auto topics = running.topics_beyond(best.cluster_id, best.state.image(), copied);
  if (!topics.empty()) {
    plan.losses.push_back(fmt::format("Running brokers have the topics {}, and will DELETE them.",
                                      abridge({topics.begin(), topics.end()})));
  }
  return {};
}

Result<> check_static_voters(const config::NodeConfig& config, const Address& own) {
  if (config.quorum.voters.size() == 1) return {};
  return fail(
      "before metadata.version {} the voters can only be static; set "
      "controller.quorum.voters={}@{} here first",
      to_string(first_dynamic), config.node_id, own);
}

void print_plan(const Plan& plan, const config::NodeConfig& config, const Destination& destination,
                std::ostream& out) {
  const metadata::Image& image = plan.kept.image();
  fmt::print(out, "The plan:\n- Take {}, which is {}.\n", plan.source.path.string(),
             plan.source.describe());
  fmt::print(out, "- Make node {} the only voter, in {}. Topics: {}. Brokers: {}.\n",
             config.node_id, destination.metadata_dir().string(), image.topics.size(),
             image.brokers.size());
  fmt::print(
      out, "- Resume at offset {} in epoch {}, and skip ahead in leader epochs and producer ids.\n",
      plan.resume_at.offset, plan.resume_at.epoch);
  for (const Path& directory : destination.unformatted())
    fmt::print(out, "- Format {}.\n", directory.string());
  if (destination.aside())
    fmt::print(out, "- Keep the present log as {}.\n", destination.aside()->string());

  fmt::print(out, "\nWhat may be lost:\n- Every change from offset {} on, which is after {}.\n",
             plan.kept.end.offset, local_date_and_time(plan.kept.timestamp));
  if (const auto topics = topics_only_in(plan.source.state.image(), image); !topics.empty())
    fmt::print(out, "- --until leaves out the topics {}, and brokers will DELETE them.\n",
               abridge(topics));
  out << "- If brokers have seen later changes, they will DELETE the topics and replicas that "
         "those gave them, and older settings and ACLs come back.\n"
         "- Stale ISRs may then elect a replica that lacks messages. To miss no change, give every "
         "broker's metadata directory as a source.\n";
  for (const std::string& doubt : plan.doubts) fmt::print(out, "- {}\n", doubt);
  for (const std::string& loss : plan.losses) fmt::print(out, "- {}\n", loss);
}

bool was_a_controller_at(const Replayed& state, const config::NodeConfig& config,
                         const Address& address) {
  const auto is_it = [&](const auto& listener) {
    return listener.host == address.host && listener.port == address.port;
  };
  for (const raft::Voter& voter : state.voters.voters()) {
    if (std::ranges::any_of(voter.endpoints, is_it)) return true;
  }
  const auto* own = state.image().controllers.find(config.node_id);
  return own != nullptr && std::ranges::any_of(own->end_points, is_it);
}

void print_next_steps(const Plan& plan, const config::NodeConfig& config, const Address& own,
                      std::ostream& out) {
  out << "\nThen:\n- Keep the other old controllers from starting, and start this one.\n";
  if (!plan.is_dynamic) {
    fmt::print(out,
               "- Set controller.quorum.voters={}@{} on every broker. To add voters, first raise "
               "metadata.version to {} and kraft.version to 1.\n",
               config.node_id, own, to_string(first_dynamic));
  } else {
    if (plan.kept.voters.kraft_version() == 0 || !config.quorum.voters.empty()) {
      fmt::print(out,
                 "- The voters are in the log now. In every node's settings, remove "
                 "controller.quorum.voters, and set controller.quorum.bootstrap.servers={} "
                 "followed by the other controllers. Where a controller's listener names no host, "
                 "set advertised.listeners too: here, to {}://{}.\n",
                 own, config.quorum_listener.name, own);
    }
    fmt::print(out,
               "- For each other controller in turn: if its disk is new, run `keelson storage "
               "format --no-initial-controllers --cluster-id {}`; start it; run `keelson "
               "metadata-quorum add-controller`.\n",
               plan.source.cluster_id);
  }
  if (was_a_controller_at(plan.kept, config, own)) {
    fmt::print(out,
               "- Restart each Kafka broker that was started after {}; `keelson status` shows it "
               "as fenced. The others follow by themselves.\n",
               local_date_and_time(plan.kept.timestamp));
  } else {
    fmt::print(out,
               "- The source knows no controller at {}. Restart every broker whose settings lack "
               "that address, with it added, and each Kafka broker that was started after {}.\n",
               own, local_date_and_time(plan.kept.timestamp));
  }
}

raft::VoterHistory sole_voter(const Plan& plan, const raft::Settings& self) {
  raft::VoterHistory history{raft::VoterSet()};
  if (!plan.is_dynamic) return history;
  raft::VoterSet voters;
  voters.put({self.self, self.endpoints, raft::supported_kraft_versions});
  const std::vector<ControlRecord> records{KRaftVersionRecord{.kraft_version = 1},
                                           voters.to_record()};
  history.restart_at(plan.resume_at.offset, records);
  return history;
}

}  // namespace

Result<> rebuild(storage::Disk& disk, const config::NodeConfig& config,
                 const RebuildOptions& options, Timestamp now, std::ostream& out) {
  const std::vector<Source> sources = TRY(open_sources(disk, config, options));
  Destination destination = TRY(Destination::open(disk, config, sources.front().cluster_id));
  const Result<Source> present = Source::open(disk, destination.metadata_dir());
  Plan plan = TRY(make_plan(sources, present, options, now));
  if (options.running != nullptr) TRY(ask_running_nodes(*options.running, sources, present, plan));
  const SecuredListener& listener = config.advertised_controller_listeners.front();
  const Address own{listener.host, listener.port};
  if (!plan.is_dynamic) TRY(check_static_voters(config, own));

  print_plan(plan, config, destination, out);
  print_next_steps(plan, config, own, out);
  const bool is_allowed = plan.losses.empty() || options.accept_data_loss;
  if (!options.execute) {
    fmt::print(out, "\nNothing was changed. To do it, add --execute{}.\n",
               is_allowed ? "" : " --accept-data-loss");
    return {};
  }
  if (!is_allowed) {
    return fail(
        "nothing was changed, since brokers may delete topics and stale ISRs may lose messages; "
        "add the brokers' metadata directories with --from, or give --accept-data-loss");
  }
  const raft::Settings self = node::quorum_settings(config, TRY(destination.prepare()));
  TRY(destination.replace_log(
      {plan.resume_at, now, metadata::Timeline(plan.image), sole_voter(plan, self)}));
  out << "\nThe quorum is rebuilt.\n";
  return {};
}

}  // namespace keelson::tools
