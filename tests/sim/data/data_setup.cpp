#include "sim/data/data_setup.h"

#include <array>

#include "sim/network.h"

namespace keelson::sim {

DataSetup DataSetup::draw(Scheduler& scheduler) {
  constexpr std::array cleanups{Cleanup::none, Cleanup::none, Cleanup::delete_records,
                                Cleanup::retention, Cleanup::compaction};
  constexpr std::array harms{Harm::kills, Harm::kills, Harm::power, Harm::power, Harm::reckless};
  constexpr std::array<std::size_t, 5> minimums{2, 2, 2, 3, 1};
  constexpr std::array segment_sizes{500, 2000, 10000};
  constexpr std::array fetch_sizes{400, 3000, 1 << 20};
  constexpr std::array history_sizes{2000, 20 << 20};
  constexpr std::array<Duration, 3> disk_times{100us, 1ms, 10ms};
  constexpr std::array<Duration, 3> lags{300ms, 1s, 5s};

  DataSetup setup{
      .quorum = {.voters = scheduler.one_in(3) ? 1 : 3,
                 .voters_in_log = scheduler.one_in(2),
                 .fast_fencing = !scheduler.one_in(5),
                 .snapshot_bytes = scheduler.pick(history_sizes),
                 .retention_bytes = scheduler.pick(history_sizes),
                 .task_time_max = scheduler.one_in(4) ? 500us : 30us,
                 .disk_time_max = scheduler.pick(disk_times)},
      .topics = {{"left", {2, scheduler.pick(cleanups)}}, {"right", {1, scheduler.pick(cleanups)}}},
      .min_insync_replicas = scheduler.pick(minimums),
      .harm = scheduler.pick(harms),
      .reassigns = scheduler.one_in(3),
      .deletes_topics = scheduler.one_in(4),
      .segment_bytes = scheduler.pick(segment_sizes),
      .fetch_bytes = scheduler.pick(fetch_sizes),
      .lag_max = scheduler.pick(lags)};
  if (setup.harm == Harm::power) {
    setup.min_insync_replicas = setup.reassigns || !scheduler.one_in(4) ? 2 : 3;
  }
  if (setup.reassigns) setup.brokers = 5;
  if (setup.reassigns && setup.harm != Harm::power && scheduler.one_in(2)) {
    setup.quorum.unclean_elections = true;
    setup.unclean_elections =
        scheduler.one_in(2) ? UncleanElections::when_asked : UncleanElections::by_config;
  }
  return setup;
}

std::string DataSetup::to_string() const {
  constexpr std::array cleanups{"none", "delete_records", "retention", "compaction"};
  constexpr std::array harms{"kills", "power", "reckless"};
  constexpr std::array elections{"never", "when_asked", "by_config"};
  std::string text = fmt::format(
      "brokers={} min_insync_replicas={} harm={} unclean_elections={} reassigns={} "
      "deletes_topics={} segment_bytes={} "
      "fetch_bytes={} lag_max={}ms",
      brokers, min_insync_replicas, harms.at(static_cast<int>(harm)),
      elections.at(static_cast<int>(unclean_elections)), reassigns, deletes_topics, segment_bytes,
      fetch_bytes, to_millis(lag_max));
  for (const auto& [name, topic] : topics) {
    text += fmt::format(" {}={}", name, cleanups.at(static_cast<int>(topic.cleanup)));
  }
  return text;
}

std::vector<NodeId> DataSetup::broker_ids() const {
  std::vector<NodeId> ids;
  for (int index = 0; index < brokers; ++index) ids.push_back(first_broker + index);
  return ids;
}

config::NodeConfig DataSetup::config_of(NodeId id) const {
  config::NodeConfig config = quorum.config_of(id);
  config.roles = {.broker = true, .controller = false};
  config.controller_listeners = config.advertised_controller_listeners = {};
  const Address address = address_of(id);
  config.broker = {
      .advertised_listeners = {{"PLAINTEXT", address.host, address.port}},
      .heartbeat_interval = broker_session_timeout / 4,
      .replication = {.lag_max = lag_max,
                      .fetch_wait = lag_max / 2,
                      .fetch_backoff = 200ms,
                      .socket_timeout = 1s,
                      .partition_bytes_max = fetch_bytes},
      .upkeep = {.checkpoint_interval = 1s, .retention_interval = 400ms, .cleaner_backoff = 700ms}};
  return config;
}

CreateTopicsRequest DataSetup::creation_of(const std::string& topic) const {
  const auto& [partitions, cleanup] = topics.at(topic);
  std::vector<CreateTopicsRequest::Config> configs{
      {"min.insync.replicas", fmt::to_string(min_insync_replicas)},
      {"internal.segment.bytes", fmt::to_string(segment_bytes)}};
  if (unclean_elections == UncleanElections::when_asked) {
    configs.push_back({"unclean.leader.election.enable", "false"});
  }
  if (cleanup == Cleanup::retention) {
    configs.push_back({"retention.ms", fmt::to_string(retention.count())});
  }
  if (cleanup == Cleanup::compaction) configs.push_back({"cleanup.policy", "compact"});
  return {.topics = {{topic, partitions, replication_factor, {}, std::move(configs)}}};
}

}  // namespace keelson::sim
