#include "sim/setup.h"

#include <array>

#include "protocol/features.h"
#include "sim/network.h"
#include "storage/file_names.h"
#include "storage/snapshot_file.h"

namespace keelson::sim {
namespace {

std::vector<NodeId> ids_up_to(int last) {
  std::vector<NodeId> ids;
  for (int id = 1; id <= last; ++id) ids.emplace_back(id);
  return ids;
}

std::vector<ControlRecord> quorum_records(const Setup& setup) {
  VotersRecord record;
  for (const NodeId id : setup.voter_ids()) {
    const Address address = address_of(id == setup.misformatted ? nobody : id);
    record.voters.push_back({.voter_id = id,
                             .voter_directory_id = Setup::identity_of(id).directory_id,
                             .endpoints = {{listener_name, address.host, address.port}},
                             .kraft_version_feature = {0, 1}});
  }
  return {KRaftVersionRecord{.kraft_version = 1}, record};
}

}  // namespace

Setup Setup::draw(Scheduler& scheduler) {
  constexpr std::array voter_counts{1, 3, 3, 3, 3, 5, 5};
  constexpr std::array sizes{1, 600, 2000, 16000};
  constexpr std::array<Duration, 4> disk_times{100us, 1ms, 5ms, 30ms};
  constexpr std::array history_sizes{300, 3000, 3000, 20 << 20};
  const bool changes_voters = scheduler.one_in(3);
  const int voters = scheduler.pick(voter_counts);
  const bool has_bad_disk = voters >= 3 && scheduler.one_in(3);
  const auto some_voter = [&](std::uint64_t odds) -> std::optional<NodeId> {
    if (!scheduler.one_in(odds)) return {};
    return NodeId(1 + static_cast<int>(scheduler.random().below(voters)));
  };
  return {.voters = voters,
          .observers = (scheduler.one_in(4) ? 1 : 0) + (changes_voters ? 1 : 0),
          .voters_in_log = scheduler.one_in(2),
          .changes_voters = changes_voters,
          .bad_disk = has_bad_disk ? std::optional(NodeId(1)) : std::nullopt,
          .misadvertised = some_voter(8),
          .misformatted = some_voter(12),
          .bootstrap_aliases = scheduler.one_in(3),
          .fast_failover = !scheduler.one_in(5),
          .fast_fencing = !scheduler.one_in(5),
          .unclean_elections = scheduler.one_in(2),
          .claims_jvm = scheduler.one_in(8),
          .segment_bytes = std::max(300, scheduler.pick(sizes)),
          .fetch_bytes = scheduler.pick(sizes),
          .snapshot_bytes = scheduler.pick(history_sizes),
          .retention_bytes = scheduler.pick(history_sizes),
          .append_linger = scheduler.one_in(6) ? 25ms : 0ms,
          .task_time_max = scheduler.one_in(4) ? 1000us : 30us,
          .disk_time_max = scheduler.pick(disk_times)};
}

std::string Setup::to_string() const {
  return fmt::format(
      "voters={} observers={} voters_in_log={} fast_failover={} claims_jvm={} segment_bytes={} "
      "fetch_bytes={} changes_voters={} snapshot_bytes={} retention_bytes={} linger={}ms "
      "task_time={}us disk_time={}us fast_fencing={} unclean_elections={} misadvertised={} "
      "misformatted={} bootstrap_aliases={}",
      voters, observers, voters_in_log, fast_failover, claims_jvm, segment_bytes, fetch_bytes,
      changes_voters, snapshot_bytes, retention_bytes, to_millis(append_linger),
      task_time_max / 1us, disk_time_max / 1us, fast_fencing, unclean_elections,
      or_minus_one(misadvertised), or_minus_one(misformatted), bootstrap_aliases);
}

std::vector<NodeId> Setup::voter_ids() const { return ids_up_to(voters); }

std::vector<NodeId> Setup::node_ids() const { return ids_up_to(voters + observers); }

config::NodeConfig Setup::config_of(NodeId id) const {
  const Address address = address_of(id);
  const Address advertised = address_of(id == misadvertised ? nobody : id);
  config::NodeConfig config{
      .node_id = id,
      .controller_listeners = {{listener_name, address.host, address.port}},
      .advertised_controller_listeners = {{listener_name, advertised.host, advertised.port}},
      .quorum = {.append_linger = append_linger,
                 .fetch_max_bytes = fetch_bytes,
                 .fetch_snapshot_max_bytes = std::max(fetch_bytes, 100),
                 .fast_failover = fast_failover},
      .metadata_log = {.segment_bytes = segment_bytes,
                       .bytes_between_snapshots = snapshot_bytes,
                       .retention_bytes = retention_bytes},
      .controller = {.broker_session_timeout = broker_session_timeout,
                     .fast_fencing = fast_fencing,
                     .max_idle_interval = idle_interval}};
  if (unclean_elections) config.properties.set("unclean.leader.election.enable", "true");
  for (const NodeId voter : voter_ids()) {
    if (voters_in_log) {
      Address& server = config.quorum.bootstrap_servers.emplace_back(address_of(voter));
      if (bootstrap_aliases) server.host = "alias";
    } else {
      config.quorum.voters[voter] = address_of(voter);
    }
  }
  return config;
}

node::Identity Setup::identity_of(NodeId id) { return {cluster_id, Uuid{1, id.value}, "/data"}; }

Result<> Setup::format(storage::Disk& disk, NodeId id) const {
  const storage::Path directory = storage::partition_directory(identity_of(id).metadata_dir);
  TRY(disk.make_directories(directory));

  storage::SnapshotHeader header;
  if (voters_in_log && id.value <= voters) header.quorum = quorum_records(*this);
  auto writer = TRY(storage::SnapshotWriter::create(disk, directory, storage::zero_snapshot, header,
                                                    Timestamp()));
  const MetadataVersion version = MetadataVersion::latest;
  writer.add(FeatureLevelRecord{std::string(feature::metadata_version), level_of(version)},
             version);
  writer.add(FeatureLevelRecord{std::string(feature::eligible_leader_replicas), 1}, version);
  TRY(writer.finish());
  return {};
}

}  // namespace keelson::sim
