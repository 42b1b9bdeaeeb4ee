#include "storage/damage.h"

#include <gtest/gtest.h>

#include "base/log.h"
#include "storage/file_names.h"
#include "storage/log.h"
#include "storage/markers.h"
#include "storage/quorum_state.h"
#include "storage/snapshot_source.h"
#include "storage/testing/batches.h"
#include "storage/testing/memory_disk.h"

namespace keelson::storage {
namespace {

const Path folder = "/data/__cluster_metadata-0";
const Path segment = folder / segment_name(Offset(0));
constexpr LogEnd snapshot_id{Epoch(2), Offset(3)};
const Path snapshot = folder / snapshot_name(snapshot_id);

// A log of two epochs that ends at offset 8, and a snapshot within it.
class DamageTest : public testing::Test {
 protected:
  DamageTest() {
    log::set_level(log::Level::off);
    for (const RecordBatch& batch :
         {leader_change(Offset(0), Epoch(2)), data_batch(Offset(1), Epoch(2)),
          leader_change(Offset(3), Epoch(6)), data_batch(Offset(4), Epoch(6), 600),
          data_batch(Offset(6), Epoch(6))}) {
      EXPECT_TRUE(log.append(batch));
    }
    EXPECT_TRUE(log.sync());
    EXPECT_TRUE(write_quorum_state(disk, folder, {Epoch(6)}, 0));
    auto writer = SnapshotWriter::create(disk, folder, snapshot_id, {}, {}).value();
    writer.add(TopicRecord{"orders", {1, 2}}, MetadataVersion::latest);
    EXPECT_TRUE(writer.finish());
  }

  void with_each_bit_flipped(const Path& path, auto check) {
    const Bytes whole = read_file(disk, path).value();
    for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
      SCOPED_TRACE(bit);
      Bytes changed = whole;
      changed[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
      disk.overwrite(path, changed);
      check();
    }
  }

  void change_log(auto change) {
    Bytes bytes = read_file(disk, segment).value();
    change(bytes);
    disk.overwrite(segment, bytes);
  }

  static bool is_damage(const auto& outcome) { return !outcome && outcome.error().is_damage; }

  MemoryDisk disk;
  Log log = Log::open(disk, survey(disk, folder).value(), {}).value();
};

TEST_F(DamageTest, AnyFlippedBitInTheLogIsFoundAtStartUp) {
  ASSERT_TRUE(move_commit_marker(disk, folder, {}));
  with_each_bit_flipped(segment, [&] { EXPECT_TRUE(is_damage(survey(disk, folder))); });
}

TEST_F(DamageTest, NoFlippedBitInTheLogIsServed) {
  const auto read_all = [&]() -> Result<> {
    for (Offset next; next < log.end();) next = TRY(log.read(next, mebibyte)).back().end_offset();
    return {};
  };
  ASSERT_TRUE(read_all());
  with_each_bit_flipped(segment, [&] { EXPECT_TRUE(is_damage(read_all())); });
}

TEST_F(DamageTest, AnyFlippedBitInASnapshotIsFoundAndNotServed) {
  const auto serve = [&]() -> Result<Bytes> {
    const auto source = TRY(SnapshotSource::open(disk, snapshot));
    Bytes served;
    while (served.size() < source.size()) {
      const SharedBytes piece =
          TRY(source.read(served.size(), std::min<std::size_t>(50, source.size() - served.size())));
      served.insert(served.end(), piece.view().begin(), piece.view().end());
    }
    return served;
  };
  ASSERT_EQ(serve().value(), read_file(disk, snapshot).value());
  with_each_bit_flipped(snapshot, [&] {
    EXPECT_TRUE(is_damage(survey(disk, folder)));
    EXPECT_TRUE(is_damage(serve()));
  });
}

TEST_F(DamageTest, AShortLogIsTornOnlyPastTheCommitMarker) {
  change_log([](Bytes& bytes) { bytes.resize(bytes.size() - 10); });
  ASSERT_TRUE(move_commit_marker(disk, folder, {Epoch(6), Offset(6)}));
  EXPECT_EQ(survey(disk, folder).value().end, Offset(6));
  ASSERT_TRUE(move_commit_marker(disk, folder, {Epoch(6), Offset(8)}));
  EXPECT_TRUE(is_damage(survey(disk, folder)));
}

TEST_F(DamageTest, AHoleIsTornOnlyPastTheCommitMarkerOfOurOwnRun) {
  change_log([](Bytes& bytes) { std::fill_n(&bytes[512], 512, 0); });
  EXPECT_TRUE(is_damage(survey(disk, folder)));
  ASSERT_TRUE(move_commit_marker(disk, folder, {Epoch(6), Offset(6)}));
  EXPECT_TRUE(is_damage(survey(disk, folder)));
  ASSERT_TRUE(move_commit_marker(disk, folder, {Epoch(6), Offset(4)}));
  EXPECT_EQ(survey(disk, folder).value().end, Offset(4));
  ASSERT_TRUE(replace_file(disk, folder / "00000000000000000000.index", {}));
  EXPECT_TRUE(is_damage(survey(disk, folder)));
}

TEST_F(DamageTest, ASnapshotThatTheLogCanReplaceCostsNoRepair) {
  disk.flip(snapshot.native(), 100, 1);
  const Damage damage = assess_damage(disk, folder).value();
  EXPECT_FALSE(damage.loses_records);
  ASSERT_TRUE(set_aside(disk, damage));
  const Survey left = survey(disk, folder).value();
  EXPECT_FALSE(left.repairing);
  EXPECT_TRUE(left.snapshots.empty());
  EXPECT_EQ(left.end, Offset(8));
}

TEST_F(DamageTest, ASegmentThatASnapshotCoversCostsNoRepair) {
  log = Log::open(disk, survey(disk, folder).value(), {.segment_bytes = 1}).value();
  ASSERT_TRUE(log.append(data_batch(Offset(8), Epoch(6))) && log.sync());
  disk.flip(segment.native(), 700, 1);
  EXPECT_TRUE(assess_damage(disk, folder).value().loses_records);

  ASSERT_TRUE(SnapshotWriter::create(disk, folder, {Epoch(6), Offset(8)}, {}, {})->finish());
  const Damage damage = assess_damage(disk, folder).value();
  EXPECT_FALSE(damage.loses_records);
  ASSERT_TRUE(set_aside(disk, damage));
  const Survey left = survey(disk, folder).value();
  EXPECT_EQ(left.start, Offset(8));
  EXPECT_EQ(left.end, Offset(10));
}

TEST_F(DamageTest, ATrimmedTailIsKept) {
  Bytes whole = read_file(disk, segment).value();
  change_log([](Bytes& bytes) { bytes.pop_back(); });
  ASSERT_TRUE(Log::open(disk, survey(disk, folder).value(), {}));
  whole.pop_back();
  whole.erase(whole.begin(), whole.begin() + std::ssize(read_file(disk, segment).value()));
  EXPECT_EQ(read_file(disk, folder / "keelson-torn-tail").value(), whole);
}

TEST_F(DamageTest, NoCrashLeavesAShortLogUnmarked) {
  ASSERT_TRUE(move_commit_marker(disk, folder, {Epoch(6), Offset(8)}));
  disk.flip(segment.native(), 700, 1);
  const Bytes damaged = read_file(disk, segment).value();
  Random random(1);
  for (int steps = 0; !survey(disk, folder); ++steps) {
    disk.fail_after(steps);
    std::ignore = set_aside(disk, assess_damage(disk, folder).value());
    disk.fail_after({});
    disk.lose_power(random);
  }
  const Survey left = survey(disk, folder).value();
  EXPECT_TRUE(left.repairing);
  EXPECT_EQ(left.end, snapshot_id.offset);
  EXPECT_EQ(read_file(disk, segment.string() + ".damaged-1").value(), damaged);
}

TEST_F(DamageTest, NoCrashKeepsASegmentWhoseDamageOnlyTheNextShows) {
  const std::size_t last_epoch_byte = read_file(disk, segment).value().size() + 15;
  ASSERT_TRUE(write_quorum_state(disk, folder, {Epoch(9)}, 0));
  ASSERT_TRUE(log.append(leader_change(Offset(8), Epoch(8))) && log.sync());
  log = Log::open(disk, survey(disk, folder).value(), {.segment_bytes = 1}).value();
  ASSERT_TRUE(log.append(data_batch(Offset(9), Epoch(8))) && log.sync());
  disk.flip(segment.native(), last_epoch_byte, 1);
  Random random(1);
  for (int attempt = 0; attempt < 100; ++attempt) {
    MemoryDisk copy = disk;
    copy.fail_after(attempt % 10);
    std::ignore = set_aside(copy, assess_damage(copy, folder).value());
    copy.fail_after({});
    copy.lose_power(random);
    EXPECT_TRUE(is_damage(survey(copy, folder)) || !copy.exists(segment).value()) << attempt;
  }
}

}  // namespace
}  // namespace keelson::storage
