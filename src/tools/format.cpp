#include "tools/format.h"

#include <algorithm>

#include <fmt/ostream.h>

#include "base/text.h"
#include "config/values.h"
#include "net/event_loop.h"
#include "protocol/features.h"
#include "storage/data_directories.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/snapshot_file.h"
#include "tools/feature_choice.h"
#include "tools/recovery/running_nodes.h"
#include "tools/scram_option.h"

namespace keelson::tools {
namespace {

using storage::Path;

struct Plan {
  std::string cluster_id;
  bool dynamic_quorum;
  InitialVoters voters;
  FeatureChoice features;
  std::vector<UserScramCredentialRecord> credentials;
};

Result<std::vector<Path>> unformatted_directories(storage::Disk& disk,
                                                  const config::NodeConfig& config,
                                                  const Plan& plan, bool ignore_formatted,
                                                  std::ostream& out) {
  std::vector<Path> unformatted;
  std::vector<Error> unreadable;
  for (const Path& directory : storage::configured_directories(config)) {
    const auto meta = storage::read_meta_properties(disk, directory);
    if (!meta) {
      unreadable.push_back(meta.error());
    } else if (!*meta) {
      unformatted.push_back(directory);
    } else {
      TRY(check_owner(directory, **meta, config.node_id, plan.cluster_id));
      if (ignore_formatted) continue;
      return fail("{} is already formatted; give --ignore-formatted to skip it",
                  directory.string());
    }
  }
  // One dead disk does not keep a broker from using its others.
  if (unformatted.empty() && !unreadable.empty()) return tl::unexpected(unreadable.front());
  for (const Error& error : unreadable)
    fmt::print(out, "Skipping a directory: {}\n", error.message);
  return unformatted;
}

std::vector<ControlRecord> quorum_records(const Plan& plan, const std::string& listener) {
  if (!plan.dynamic_quorum) return {};
  std::vector<ControlRecord> records{KRaftVersionRecord{.kraft_version = 1}};
  if (plan.voters.empty()) return records;

  const VersionRange supported = supported_levels(feature::kraft_version);
  VotersRecord record;
  for (const auto& [id, voter] : plan.voters) {
    record.voters.push_back({.voter_id = id,
                             .voter_directory_id = voter.directory_id,
                             .endpoints = {{listener, voter.address.host, voter.address.port}},
                             .kraft_version_feature = {supported.min, supported.max}});
  }
  records.emplace_back(std::move(record));
  return records;
}

// The first leader copies these records into the empty log (KIP-1170).
Result<> write_zero_checkpoint(storage::Disk& disk, const Path& metadata_dir,
                               const std::string& listener, const Plan& plan) {
  const Path directory = storage::partition_directory(metadata_dir);
  TRY(disk.make_directories(directory));
  const Timestamp now = net::system_wall_time();
  auto writer = TRY(storage::SnapshotWriter::create(disk, directory, storage::zero_snapshot,
                                                    {now, quorum_records(plan, listener)}, now));
  const MetadataVersion version = plan.features.metadata_version;
  writer.add(FeatureLevelRecord{std::string(feature::metadata_version), level_of(version)},
             version);
  for (const auto& [name, level] : plan.features.levels) {
    writer.add(FeatureLevelRecord{name, level}, version);
  }
  for (const auto& credential : plan.credentials) writer.add(credential, version);
  TRY(writer.finish());
  return {};
}

std::string_view kind_of_metadata_directory(const Plan& plan, NodeId node_id) {
  if (plan.voters.empty()) return "metadata";
  return plan.voters.contains(node_id) ? "dynamic metadata voter" : "dynamic metadata";
}

}  // namespace

Result<> check_owner(const Path& directory, const storage::MetaProperties& meta, NodeId node_id,
                     const std::string& cluster_id) {
  if (meta.cluster_id != cluster_id) {
    return fail("{} belongs to cluster {}, not {}; give that cluster id or use another directory",
                directory.string(), quote(meta.cluster_id), quote(cluster_id));
  }
  if (meta.node_id != node_id) {
    return fail("{} belongs to node {}, not {}; correct node.id or use another directory",
                directory.string(), meta.node_id, node_id);
  }
  return {};
}

Result<> format(storage::Disk& disk, const config::NodeConfig& config, const FormatOptions& options,
                std::ostream& out) {
  Random random = Random::from_system();
  Plan plan{std::string(config::trim(options.cluster_id)), config.quorum.voters.empty()};
  if (plan.cluster_id.empty())
    return fail("--cluster-id is empty; `keelson storage random-uuid` makes one");
  plan.voters = TRY(choose_voters(config, options.voters, random));
  plan.features =
      TRY(choose_features(options.release_version, options.features, plan.dynamic_quorum));
  for (const std::string& text : options.scram_credentials) {
    plan.credentials.push_back(TRY(parse_scram_option(text)));
  }
  if (!plan.credentials.empty() && plan.features.metadata_version < MetadataVersion::scram) {
    return fail("--add-scram needs release {} or later; raise --release-version",
                to_string(MetadataVersion::scram));
  }

  const auto directories =
      TRY(unformatted_directories(disk, config, plan, options.ignore_formatted, out));
  if (directories.empty()) out << "All of the log directories are already formatted.\n";

  const Path metadata_dir = storage::configured_directories(config).front();
  const bool becomes_voter =
      plan.voters.contains(config.node_id) && std::ranges::count(directories, metadata_dir) > 0;
  if (becomes_voter && options.running != nullptr)
    TRY(options.running->check_may_found(plan.cluster_id, plan.voters));

  for (const Path& directory : directories) {
    const bool holds_metadata = directory == metadata_dir;
    fmt::print(out, "Formatting {} directory {} with metadata.version {}.\n",
               holds_metadata ? kind_of_metadata_directory(plan, config.node_id) : "data",
               directory.string(), to_string(plan.features.metadata_version));

    TRY(disk.make_directories(directory));
    if (holds_metadata && config.roles.controller) {
      TRY(write_zero_checkpoint(disk, directory, config.controller_listeners.front().name, plan));
    }
    // Last, since this file is what makes a directory count as formatted.
    const bool votes = holds_metadata && becomes_voter;
    const Uuid id = votes ? plan.voters.at(config.node_id).directory_id : Uuid::random(random);
    TRY(storage::write_meta_properties(disk, directory, {plan.cluster_id, config.node_id, id}));
  }
  return {};
}

}  // namespace keelson::tools
