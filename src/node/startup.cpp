#include "node/startup.h"

#include <algorithm>

#include "metadata/timeline.h"
#include "storage/file_names.h"

namespace keelson::node {
namespace {

// The log is served from the oldest snapshot that it reaches back to, whose epoch we know.
LogEnd base_of(const storage::Survey& found) {
  if (found.start == Offset(0)) return {};
  return std::ranges::find_if(
             found.snapshots,
             [&](const auto& snapshot) { return snapshot.id.offset >= found.start; })
      ->id;
}

Result<std::vector<MetadataRecord>> read_records(storage::Disk& disk, const storage::Path& path) {
  std::vector<MetadataRecord> records;
  if (!TRY(disk.exists(path))) return records;
  auto reader = TRY(storage::SnapshotReader::open(disk, path));
  metadata::Timeline trial;
  const auto read = [&](const RecordBatch& batch) -> Result<> {
    for (MetadataRecord& record : TRY(decode_metadata_batch(batch))) {
      TRY(trial.apply(record, Offset(std::ssize(records))));
      records.push_back(std::move(record));
    }
    return {};
  };
  while (const auto batch = TRY(reader.next())) {
    if (const Result<> usable = read(*batch); !usable) {
      return fail("{} cannot be used: {}", path.string(), usable.error().message);
    }
  }
  return records;
}

}  // namespace

raft::Settings quorum_settings(const config::NodeConfig& config, Uuid directory_id) {
  const config::QuorumConfig& quorum = config.quorum;
  raft::Endpoints endpoints;
  for (const SecuredListener& listener : config.advertised_controller_listeners) {
    endpoints.push_back({listener.name, listener.host, listener.port});
  }
  return {.self = {config.node_id, directory_id},
          .endpoints = std::move(endpoints),
          .listener = config.quorum_listener.name,
          .bootstrap_servers = quorum.bootstrap_servers,
          .fetch_timeout = quorum.fetch_timeout,
          .election_timeout = quorum.election_timeout,
          .election_backoff_max = quorum.election_backoff_max,
          .request_timeout = quorum.request_timeout,
          .retry_backoff = quorum.retry_backoff,
          .fetch_bytes_max = static_cast<std::size_t>(quorum.fetch_max_bytes),
          .snapshot_piece_bytes_max = static_cast<std::size_t>(quorum.fetch_snapshot_max_bytes),
          .auto_join = quorum.auto_join && config.roles.controller,
          .fast_failover = quorum.fast_failover,
          .judge_silence = !quorum.fetch_timeout_is_set};
}

raft::VoterHistory stored_voters(const storage::Survey& found, const config::NodeConfig& config) {
  const LogEnd snapshot = found.newest_snapshot();
  raft::VoterHistory voters(
      raft::VoterSet::from_addresses(config.quorum.voters, config.quorum_listener.name));
  if (!found.snapshots.empty())
    voters.restart_at(snapshot.offset, found.snapshots.back().header.quorum);
  for (const RecordBatch& batch : found.control_batches) {
    if (batch.base_offset() >= snapshot.offset) voters.append(batch);
  }
  return voters;
}

raft::Quorum::Stored stored_quorum(const storage::Survey& found, const config::NodeConfig& config) {
  raft::LogOutline log(base_of(found), found.epochs, found.end);
  log.add_snapshot(found.newest_snapshot());
  raft::Landmarks landmarks;
  for (const RecordBatch& batch : found.control_batches) landmarks.append(batch.header());
  if (found.last_batch && !found.last_batch->is_control()) landmarks.append(*found.last_batch);
  return {found.election,
          std::move(log),
          stored_voters(found, config),
          found.committed.value_or(LogEnd()).offset,
          found.repairing,
          found.rejoining,
          std::move(landmarks)};
}

storage::Log::Limits log_limits(const config::MetadataLogConfig& config) {
  // Only whole segments can be deleted, so retention bounds the disk only if they are smaller.
  std::int64_t bytes = config.segment_bytes;
  if (config.retention_bytes) {
    bytes = std::min(bytes, std::max<std::int64_t>(*config.retention_bytes / 4, 8 * mebibyte));
  }
  return {static_cast<std::uint64_t>(bytes), config.segment_age};
}

Result<> check_reachable(const raft::VoterSet& voters, const config::NodeConfig& config) {
  if (voters.size() == 0 && config.quorum.bootstrap_servers.empty()) {
    return fail(
        "{} names no voters; set controller.quorum.voters or controller.quorum.bootstrap.servers",
        config.metadata_log_dir);
  }
  for (const raft::Voter& voter : voters) {
    if (voter.key.id == config.node_id && !config.roles.controller) {
      return fail(
          "node {} is a voter, but is only a broker; add controller to process.roles, or "
          "remove it from the voters first",
          config.node_id);
    }
    if (voter.key.id != config.node_id &&
        !raft::address_on(voter.endpoints, config.quorum_listener.name)) {
      return fail(
          "voter {} has no listener named {}; put one that it has first in "
          "controller.listener.names",
          voter.key.id, config.quorum_listener.name);
    }
  }
  return {};
}

Result<std::vector<MetadataRecord>> read_bootstrap_records(storage::Disk& disk,
                                                           const storage::Survey& found) {
  // The cluster is past its start, which may have been at a level too old for us to read.
  if (found.newest_snapshot() != storage::zero_snapshot) return std::vector<MetadataRecord>();
  const storage::Path metadata_dir = found.directory.parent_path();
  const storage::Path zero =
      storage::partition_directory(metadata_dir) / storage::snapshot_name(storage::zero_snapshot);
  const storage::Path older = metadata_dir / "bootstrap.checkpoint";  // From before Kafka 4.4.
  if (!TRY(disk.exists(zero.parent_path())) && !TRY(disk.exists(older))) {
    return fail(
        "{} is missing, and a node that forgot its log and its vote must not pass for the "
        "same voter; restore it, finish an interrupted `keelson recover` by running it again, or "
        "empty {} and format it again as a controller",
        zero.parent_path().string(), metadata_dir.string());
  }
  std::vector<MetadataRecord> records = TRY(read_records(disk, zero));
  if (!records.empty()) return records;
  return read_records(disk, older);
}

}  // namespace keelson::node
