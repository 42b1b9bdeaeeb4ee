#include "tools/status/status.h"

#include <thread>

#include <nlohmann/json.hpp>

#include "tools/metadata/times.h"

namespace keelson::tools {
namespace {

using Json = nlohmann::ordered_json;
using Replica = Observation::Replica;

// So that it stays one screen. The JSON has them all.
constexpr std::ptrdiff_t observers_shown_max = 12;

std::string_view verdict(const Observation& seen, const std::vector<Problem>& problems) {
  if (!seen.quorum && seen.answering() == 0) return "unknown";
  const auto health = static_cast<std::size_t>(health_of(problems));
  return std::array{"healthy", "degraded", "no leader", "unknown"}.at(health);
}

std::string_view role_of(const Replica& replica, const Observation& seen) {
  if (replica.is_voter) return replica.key.id == seen.quorum->leader ? "leader" : "voter";
  return seen.metadata && seen.metadata->image.brokers.contains(replica.key.id) ? "broker"
                                                                                : "observer";
}

std::string replica_table(const Observation& seen) {
  std::vector<Replica> replicas = seen.quorum->replicas;
  const auto observers = replicas.begin() + seen.quorum->voters();
  const std::ptrdiff_t hidden =
      std::max<std::ptrdiff_t>(0, (replicas.end() - observers) - observers_shown_max);
  if (hidden > 0)
    std::stable_sort(observers, replicas.end(), [](const Replica& left, const Replica& right) {
      return left.lag > right.lag;
    });

  constexpr std::string_view row = "{:>6}  {:8}  {:>8}  {:>12}  {}\n";
  std::string text = fmt::format(row, "Node", "Role", "Lag", "Last fetch", "Address");
  for (const Replica& replica : std::span(replicas).first(replicas.size() - hidden)) {
    text += fmt::format(row, replica.key.id, role_of(replica, seen),
                        replica.lag ? fmt::to_string(*replica.lag) : "-",
                        replica.silence ? rough_span(*replica.silence) + " ago" : "never",
                        replica.address ? replica.address->to_string() : "-");
  }
  return hidden > 0 ? text + fmt::format("and {} observers that lag less\n", hidden) : text;
}

std::string contact_table(const Observation& seen) {
  std::string text;
  for (const Contact& contact : seen.contacts) {
    std::string answer =
        contact.answers() ? fmt::format("{}: answers", contact.address) : contact.why;
    if (contact.epoch) answer += fmt::format(", in epoch {}", *contact.epoch);
    text +=
        fmt::format("{:>6}  {}\n", contact.id ? fmt::to_string(contact.id->value) : "?", answer);
  }
  return text;
}

std::string to_text(const Observation& seen, const std::vector<Problem>& problems) {
  std::string text;
  const auto line = [&](std::string_view label, std::string_view value) {
    text += fmt::format("{:12}{}\n", label, value);
  };
  line("Health", verdict(seen, problems));
  if (!seen.cluster_id.empty()) line("Cluster", seen.cluster_id);
  if (const auto& quorum = seen.quorum) {
    line("Leader", fmt::format("{}, in epoch {}, committed up to offset {}", quorum->leader,
                               seen.epoch.value(), quorum->high_watermark));
    const int spare = quorum->failures_tolerated();
    line("Voters",
         fmt::format("{} of {} up; the quorum can take {} more failure{}", quorum->voters_up(),
                     quorum->voters(), spare, spare == 1 ? "" : "s"));
  }
  if (seen.metadata) {
    const metadata::Census& census = seen.metadata->census;
    line("Brokers",
         fmt::format("{} active, {} fenced", census.active_brokers, census.fenced_brokers));
    line("Topics", fmt::to_string(census.topics));
    line("Partitions", fmt::format("{}; {} offline, {} under-replicated", census.partitions,
                                   census.offline, census.under_replicated));
  }
  text += '\n' + (seen.quorum ? replica_table(seen) : contact_table(seen));
  for (const Problem& problem : problems) {
    text +=
        fmt::format("\n{}: {}\n  {}\n", problem.health == Health::healthy ? "Advice" : "Problem",
                    problem.text, problem.remedy);
  }
  return text;
}

Json or_null(const auto& known, auto get) { return known ? Json(get(*known)) : Json(); }

std::string to_json(const Observation& seen, const std::vector<Problem>& problems) {
  const auto number = [](auto strong) { return strong.value; };
  Json json{
      {"health", verdict(seen, problems)},
      {"clusterId", seen.cluster_id},
      {"leader", or_null(seen.quorum, [](const auto& quorum) { return quorum.leader.value; })},
      {"epoch", or_null(seen.epoch, number)},
      {"highWatermark",
       or_null(seen.quorum, [](const auto& quorum) { return quorum.high_watermark.value; })},
      {"failuresTolerated", seen.quorum ? seen.quorum->failures_tolerated() : 0},
      {"brokers", or_null(seen.metadata,
                          [](const auto& metadata) {
                            return Json{{"active", metadata.census.active_brokers},
                                        {"fenced", metadata.census.fenced_brokers}};
                          })},
      {"partitions", or_null(seen.metadata, [](const auto& metadata) {
         return Json{{"total", metadata.census.partitions},
                     {"offline", metadata.census.offline},
                     {"underReplicated", metadata.census.under_replicated}};
       })}};
  for (const char* list : {"voters", "observers", "contacts", "problems"})
    json[list] = Json::array();
  for (const Replica& replica : seen.quorum ? seen.quorum->replicas : std::vector<Replica>()) {
    json[replica.is_voter ? "voters" : "observers"].push_back(
        {{"id", replica.key.id.value},
         {"directoryId", replica.key.directory.to_string()},
         {"up", replica.is_up},
         {"lag", or_null(replica.lag, std::identity())},
         {"lastFetchMsAgo",
          or_null(replica.silence, [](Duration span) { return to_millis(span); })}});
  }
  for (const Contact& contact : seen.contacts) {
    json["contacts"].push_back({{"id", or_null(contact.id, number)},
                                {"address", contact.address.to_string()},
                                {"answers", contact.answers()}});
  }
  for (const Problem& problem : problems) {
    json["problems"].push_back({{"kind", problem.kind},
                                {"advice", problem.health == Health::healthy},
                                {"text", problem.text},
                                {"remedy", problem.remedy}});
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Health print_health(const client::Bootstrap& controllers, const StatusOptions& options,
                    std::ostream& out) {
  LiveLog log;
  // Those that were given may all be down by the next round.
  for (client::Bootstrap known = controllers;; std::this_thread::sleep_for(1s)) {
    const Observation seen = observe(known, log);
    const std::vector<Problem> problems = diagnose(seen);
    if (options.watch && !options.json)
      out << (options.redraws ? "\033[H\033[J" : "\n")
          << local_date_and_time(net::system_wall_time()) << '\n';
    out << (options.json ? to_json(seen, problems) : to_text(seen, problems)) << std::flush;
    if (!options.watch || !out) return health_of(problems);
    for (const Replica& replica : seen.quorum ? seen.quorum->replicas : std::vector<Replica>()) {
      if (replica.address && std::ranges::count(known.addresses, *replica.address) == 0)
        known.addresses.push_back(*replica.address);
    }
  }
}

}  // namespace keelson::tools
