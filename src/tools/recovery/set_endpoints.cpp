#include "tools/recovery/set_endpoints.h"

#include <algorithm>
#include <sstream>

#include <absl/strings/match.h>
#include <fmt/ostream.h>

#include "node/startup.h"
#include "storage/data_directories.h"
#include "storage/file_names.h"
#include "tools/recovery/running_nodes.h"

namespace keelson::tools {
namespace {

using storage::Disk;
using storage::Path;

// The batch whose VotersRecord is in force.
struct Holder {
  Path file;
  std::uint64_t sound_bytes = 0;
  Offset base_offset;
};

bool names_voters(const RecordBatch& batch) {
  return std::ranges::any_of(
      decode_control_batch(batch).value_or(std::vector<ControlRecord>()),
      [](const ControlRecord& record) { return std::holds_alternative<VotersRecord>(record); });
}

Holder find_holder(const storage::Survey& found) {
  const auto& batches = found.control_batches;
  const auto batch = std::find_if(batches.rbegin(), batches.rend(), names_voters);
  if (batch == batches.rend() || batch->base_offset() < found.newest_snapshot().offset)
    return {found.directory / storage::snapshot_name(found.newest_snapshot()),
            found.snapshots.back().size};
  const auto segment = std::prev(std::ranges::upper_bound(found.segments, batch->base_offset(), {},
                                                          &storage::Survey::Segment::base));
  return {found.directory / storage::segment_name(segment->base), segment->sound_bytes,
          batch->base_offset()};
}

Result<raft::VoterSet> readdress(const raft::VoterSet& voters,
                                 const std::map<NodeId, Address>& addresses,
                                 const raft::Settings& own, std::ostream& out) {
  raft::VoterSet next = voters;
  for (raft::Voter voter : voters) {
    const auto given = addresses.find(voter.key.id);
    if (given == addresses.end())
      return fail("--voters lacks voter {}; name every voter, moved or not", voter.key.id);
    const Address& address = given->second;
    if (voter.key.id == own.self.id) {
      const Address advertised = raft::address_on(own.endpoints, own.listener).value_or(address);
      if (advertised != address) {
        return fail("--voters puts this node at {}, but it advertises {}; correct one of them",
                    address, advertised);
      }
      fmt::print(out, "- Voter {} is this node, and announces {} by itself.\n", voter.key.id,
                 address);
      continue;
    }
    const std::optional<Address> old = raft::address_on(voter.endpoints, own.listener);
    if (old == address) continue;
    fmt::print(out, "- Voter {} moves{} to {}.\n", voter.key.id,
               old ? fmt::format(" from {}", *old) : "", address);
    std::erase_if(voter.endpoints, [&](const Listener& listener) {
      return absl::EqualsIgnoreCase(listener.name, own.listener);
    });
    voter.endpoints.push_back({own.listener, address.host, address.port});
    next.put(std::move(voter));
  }
  for (const auto& [id, address] : addresses) {
    if (voters.find(id) == nullptr)
      fmt::print(out, "- Node {} is no voter by this log, and is left out.\n", id);
  }
  return next;
}

Result<RecordBatch> with_voters(const RecordBatch& batch, const raft::VoterSet& voters) {
  std::vector<ControlRecord> records = TRY(decode_control_batch(batch));
  for (ControlRecord& record : records) {
    if (std::holds_alternative<VotersRecord>(record)) record = voters.to_record();
  }
  return make_control_batch(records, batch.base_offset(), batch.epoch(),
                            batch.header().max_timestamp);
}

// Atomically and durably. Without `voters` it is a plain copy.
Result<> copy(Disk& disk, const Holder& from, const Path& to, const raft::VoterSet* voters) {
  const auto file = TRY(disk.open(from.file, Disk::Mode::read));
  auto draft =
      TRY(storage::SnapshotDraft::create(disk, from.file.parent_path() / "set-endpoints.tmp", to));
  for (storage::BatchReader reader(*file); reader.position() < from.sound_bytes;) {
    RecordBatch batch = TRY(reader.next()).value();
    if (voters != nullptr && batch.base_offset() == from.base_offset)
      batch = TRY(with_voters(batch, *voters));
    TRY(draft.file().append(batch.bytes().view()));
  }
  return draft.publish();
}

Result<Path> free_name_beside(Disk& disk, const Path& file) {
  for (int number = 1;; ++number) {
    Path name = fmt::format("{}.before-set-endpoints-{}", file.string(), number);
    if (!TRY(disk.exists(name))) return name;
  }
}

}  // namespace

// A record appended here would give two logs different records at one offset, so the one in force
// is edited where it stands. The node's own entry is left stale: a leader that has moved, Kafka's
// too, then appends the whole set to correct it, and that is how brokers learn the addresses.
Result<> set_endpoints(Disk& disk, const config::NodeConfig& config,
                       const std::map<NodeId, Address>& addresses, bool execute, std::ostream& out,
                       const RunningNodes* running) {
  if (!config.roles.controller)
    return fail(
        "node {} is only a broker; change its controller.quorum.bootstrap.servers and restart it",
        config.node_id);
  const auto claim = TRY(storage::DirectoryClaim::take(disk, config));
  const storage::DataDirectories& directories = claim->directories();
  const storage::Survey found =
      TRY(storage::survey(disk, storage::partition_directory(directories.metadata_dir)));
  const raft::VoterHistory history = node::stored_voters(found, config);
  if (history.kraft_version() == 0 || history.voters().size() == 0)
    return fail(
        "this node's log names no voters; change controller.quorum.voters or "
        "controller.quorum.bootstrap.servers instead");

  std::ostringstream moves;
  const raft::VoterSet next = TRY(readdress(
      history.voters(), addresses, node::quorum_settings(config, directories.directory_id), moves));
  if (next == history.voters()) {
    out << moves.str() << "This node has the other voters' addresses already.\n";
    return {};
  }
  if (running != nullptr)
    TRY(running->check_quorum_agrees(directories.cluster_id, history.voters(), addresses));
  const Holder holder = find_holder(found);
  const Path aside = TRY(free_name_beside(disk, holder.file));
  fmt::print(out,
             "The plan:\n{}- Keep the file that changes as {}.\nNo metadata is lost.\n\n"
             "Then do the same on every other controller, and start them. Restart each broker with "
             "the new controller.quorum.bootstrap.servers.\n\n",
             moves.str(), aside.string());
  if (!execute) {
    out << "Nothing was changed. To do it, add --execute.\n";
    return {};
  }
  TRY(copy(disk, holder, aside, nullptr));
  // Batches are about to move, and Kafka would trust its indexes. It rebuilds those that are gone.
  for (const char* suffix : {".index", ".timeindex"}) {
    if (holder.file.extension() == ".log")
      TRY(disk.remove(Path(holder.file).replace_extension(suffix)));
  }
  TRY(disk.sync_directory(found.directory));
  TRY(copy(disk, holder, holder.file, &next));
  out << "The addresses are set.\n";
  return {};
}

}  // namespace keelson::tools
