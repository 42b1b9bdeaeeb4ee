#include <sstream>

#include <gtest/gtest.h>

#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/testing/memory_disk.h"
#include "tools/metadata/backup_file.h"
#include "tools/recovery/leap.h"
#include "tools/recovery/rebuild.h"
#include "tools/recovery/set_endpoints.h"
#include "tools/recovery/source.h"

namespace keelson::tools {
namespace {

using storage::MemoryDisk;

constexpr Uuid topic_id{1, 1};
constexpr LogEnd old_end{Epoch(3), Offset(40)};

config::NodeConfig controller() {
  config::NodeConfig config;
  config.node_id = NodeId(1);
  config.roles = {.broker = false, .controller = true};
  config.metadata_log_dir = "/meta";
  config.log_dirs = {"/meta"};
  config.quorum_listener.name = "CONTROLLER";
  config.advertised_controller_listeners = {{.name = "CONTROLLER", .host = "one", .port = 1}};
  return config;
}

Replayed old_state() {
  Replayed state{old_end};
  for (const MetadataRecord& record : std::vector<MetadataRecord>{
           FeatureLevelRecord{"metadata.version", level_of(MetadataVersion::latest)},
           TopicRecord{"orders", topic_id},
           PartitionRecord{.topic_id = topic_id,
                           .replicas = {NodeId(7)},
                           .isr = {NodeId(7)},
                           .leader = NodeId(7),
                           .leader_epoch = Epoch(2),
                           .partition_epoch = 5}}) {
    EXPECT_TRUE(state.timeline.apply(record, Offset(0)));
  }
  const auto voters = raft::VoterSet::from_addresses(
      {{NodeId(1), {"old", 1}}, {NodeId(2), {"old", 2}}}, "CONTROLLER");
  state.voters.restart_at(
      old_end.offset,
      std::vector<ControlRecord>{KRaftVersionRecord{.kraft_version = 1}, voters.to_record()});
  return state;
}

void fill(MemoryDisk& disk) {
  const storage::Path folder = storage::partition_directory("/meta");
  ASSERT_TRUE(disk.make_directories(folder));
  ASSERT_TRUE(storage::write_meta_properties(disk, "/meta", {"c", NodeId(1), Uuid{5, 5}}));
  ASSERT_TRUE(old_state().save(storage::SnapshotDraft::create(disk, folder, old_end, 0).value()));
}

// Cuts the power after each change that `command` makes, and runs it again.
void interrupt_everywhere(auto command, auto check) {
  for (int changes = 0;; ++changes) {
    MemoryDisk disk;
    fill(disk);
    disk.fail_after(changes);
    const bool finished = command(disk).has_value();
    Random random(changes);
    disk.lose_power(random);
    disk.fail_after({});
    if (!finished) {
      const Result<> again = command(disk);
      ASSERT_TRUE(again) << changes << ": " << again.error().message;
    }
    check(Source::open(disk, "/meta").value(), disk);
    if (!finished) continue;
    EXPECT_GT(changes, 5);
    return;
  }
}

TEST(Rebuild, MayBeInterruptedAnywhere) {
  std::ostringstream out;
  interrupt_everywhere(
      [&](MemoryDisk& disk) {
        return rebuild(disk, controller(), {.sources = {"/meta"}, .execute = true}, {}, out);
      },
      [](const Source& rebuilt, MemoryDisk& disk) {
        EXPECT_GT(rebuilt.end.offset, Offset(1'000'000'000));
        EXPECT_EQ(rebuilt.state.voters.voters().size(), 1U);
        EXPECT_NE(rebuilt.state.image().topics.find(topic_id), nullptr);
        EXPECT_EQ(
            Source::open(disk, "/meta/__cluster_metadata-0.before_recovery_1-stray").value().end,
            old_end);
      });
}

TEST(SetEndpoints, MayBeInterruptedAnywhere) {
  std::ostringstream out;
  interrupt_everywhere(
      [&](MemoryDisk& disk) {
        return set_endpoints(disk, controller(), {{NodeId(1), {"one", 1}}, {NodeId(2), {"two", 2}}},
                             true, out);
      },
      [](const Source& edited, MemoryDisk& /*disk*/) {
        EXPECT_EQ(edited.end, old_end);
        EXPECT_EQ(edited.state.image(), old_state().image());
        EXPECT_EQ(edited.state.voters.voters().find(NodeId(2))->endpoints.at(0).host, "two");
      });
}

TEST(Leap, GrowsWithTheSourcesAge) {
  EXPECT_EQ(Leap(-1h).past(old_end).value(), (LogEnd{Epoch(100'003), Offset(1'000'000'040)}));
  EXPECT_EQ(Leap(10s).past(old_end).value(), (LogEnd{Epoch(100'013), Offset(1'000'100'040)}));
  EXPECT_FALSE(Leap(0s).past({Epoch(1 << 30), Offset(1)}));

  const metadata::Image image = Leap(0s).applied_to(old_state().image()).value();
  EXPECT_EQ(image.next_producer_id, 1'000'000'000);
  std::vector<std::pair<Epoch, int>> epochs;
  image.topics.find(topic_id)->partitions.for_each(
      [&](std::int32_t, const metadata::Partition& partition) {
        epochs.emplace_back(partition.leader_epoch, partition.partition_epoch);
      });
  EXPECT_EQ(epochs, (std::vector{std::pair(Epoch(100'002), 100'005)}));
}

TEST(Backup, ShowsAnyChangedOrMissingByte) {
  MemoryDisk disk;
  ASSERT_TRUE(disk.make_directories("/d"));
  ASSERT_TRUE(write_backup(disk, "/d/backup", "a cluster", old_state()));
  const Backup read = read_backup(disk, "/d/backup").value();
  EXPECT_EQ(std::tie(read.cluster_id, read.state.end), std::tuple("a cluster", old_end));
  EXPECT_EQ(read.state.image(), old_state().image());

  const Bytes whole = storage::read_file(disk, "/d/backup").value();
  for (std::size_t position = 0; position < whole.size(); ++position) {
    Bytes changed = whole;
    changed[position] ^= Bytes::value_type{1};
    disk.overwrite("/d/backup", changed);
    EXPECT_FALSE(read_backup(disk, "/d/backup")) << position;
    changed.resize(position);
    disk.overwrite("/d/backup", changed);
    EXPECT_FALSE(read_backup(disk, "/d/backup")) << position;
  }
}

}  // namespace
}  // namespace keelson::tools
