#include "server/page.h"

#include <nlohmann/json.hpp>

#include "metadata/census.h"

namespace keelson::server {
namespace {

using Json = nlohmann::json;
using Replica = DescribeQuorumResponse::Replica;

// The ages are by the leader's clock, which is the newest time in its answer.
Json describe(const DescribeQuorumResponse::Partition& quorum,
              const std::vector<Replica>& replicas) {
  Replica newest;
  for (const Replica& voter : quorum.current_voters) {
    newest.log_end_offset = std::max(newest.log_end_offset, voter.log_end_offset);
    newest.last_fetch_timestamp = std::max(newest.last_fetch_timestamp, voter.last_fetch_timestamp);
  }
  Json list = Json::array();
  for (const Replica& replica : replicas) {
    Json& entry = list.emplace_back(Json{{"id", replica.replica_id.value}});
    if (replica.last_fetch_timestamp < 0) continue;
    entry["lag"] = newest.log_end_offset - std::max(replica.log_end_offset, Offset(0));
    entry["silentMs"] =
        std::max<std::int64_t>(0, newest.last_fetch_timestamp - replica.last_fetch_timestamp);
  }
  return list;
}

Json voters_of(const Sample& sample) {
  if (sample.replicas) return describe(*sample.replicas, sample.replicas->current_voters);
  Json list = Json::array();
  for (const raft::Voter& voter : sample.voters) list.push_back({{"id", voter.key.id.value}});
  return list;
}

Json brokers_of(const metadata::Image& image) {
  Json list = Json::array();
  for (const auto& [id, broker] : image.brokers) {
    Json listeners = Json::array();
    for (const SecuredListener& listener : broker.end_points) {
      listeners.push_back(
          fmt::format("{}://{}", listener.name, Address{listener.host, listener.port}));
    }
    const char* const state = broker.is_active() ? "active" : broker.fenced ? "fenced" : "stopping";
    list.push_back({{"id", id.value},
                    {"state", state},
                    {"rack", broker.rack.value_or("")},
                    {"listeners", listeners}});
  }
  return list;
}

Json elections_of(const node::Stats& stats) {
  Json list = Json::array();
  for (const node::Stats::PastElection& election : stats.latest_elections) {
    list.push_back({{"at", to_millis(election.at)},
                    {"epoch", election.epoch.value},
                    {"winner", election.winner.value},
                    {"cause", election.vacancy.explain()},
                    {"ms", std::chrono::duration<double, std::milli>(election.took).count()}});
  }
  return list;
}

}  // namespace

std::string render_page_data(const Sample& sample) {
  const metadata::Image& image = sample.applied.timeline.stable();
  const metadata::Census census = metadata::take_census(image);
  const Json data{
      {"cluster", sample.cluster_id},
      {"self", sample.self.value},
      {"notReady", sample.why_not_ready.value_or("")},
      {"leader", or_minus_one(sample.leader).value},
      {"epoch", sample.epoch.value},
      {"committed", sample.committed.value},
      {"described", sample.replicas.has_value()},
      {"voters", voters_of(sample)},
      {"observers",
       sample.replicas ? describe(*sample.replicas, sample.replicas->observers) : Json::array()},
      {"brokers", brokers_of(image)},
      {"topics", census.topics},
      {"partitions", census.partitions},
      {"offline", census.offline},
      {"underReplicated", census.under_replicated},
      {"elections", elections_of(sample.stats)}};
  return data.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace keelson::server
