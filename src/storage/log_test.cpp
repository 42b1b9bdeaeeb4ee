#include "storage/log.h"

#include <array>

#include <gtest/gtest.h>

#include "base/log.h"
#include "storage/file_names.h"
#include "storage/quorum_state.h"
#include "storage/retention.h"
#include "storage/testing/batches.h"
#include "storage/testing/memory_disk.h"

namespace keelson::storage {
namespace {

const Path directory = "/data/__cluster_metadata-0";

class LogTest : public testing::Test {
 protected:
  LogTest() { log::set_level(log::Level::off); }

  Result<Log> open(std::uint64_t segment_bytes = mebibyte) {
    return Log::open(disk, TRY(survey(disk, directory)), {.segment_bytes = segment_bytes});
  }

  Log filled(int batches, std::uint64_t segment_bytes = mebibyte) {
    Log log = open(segment_bytes).value();
    for (int i = 0; i < batches; ++i) EXPECT_TRUE(log.append(data_batch(log.end(), Epoch(1))));
    EXPECT_TRUE(log.sync());
    return log;
  }

  void write_snapshot(LogEnd id) {
    ASSERT_TRUE(SnapshotWriter::create(disk, directory, id, {}, {}).value().finish());
  }

  MemoryDisk disk;
  const Path first_segment = directory / segment_name(Offset(0));
};

TEST_F(LogTest, ReadsAnyOffsetAcrossSegments) {
  filled(300, 10'000);
  Log log = open().value();
  EXPECT_GT(log.segment_sizes().size(), 3);
  for (Offset offset; offset < log.end(); offset = offset + 1) {
    const auto batches = log.read(offset, 1).value();
    ASSERT_EQ(batches.size(), 1);
    EXPECT_EQ(batches[0].base_offset().value, offset.value / 2 * 2);
  }
  EXPECT_EQ(log.read(Offset(0), 3 * data_batch({}, {}).bytes().size() + 70).value().size(), 3);
  EXPECT_TRUE(log.read(log.end(), 1000).value().empty());
}

TEST_F(LogTest, TrimsATailCutAtAnyByte) {
  filled(3);
  const Bytes whole = read_file(disk, first_segment).value();
  const std::size_t batch_bytes = whole.size() / 3;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    disk.overwrite(first_segment, Bytes(whole.begin(), whole.begin() + std::ptrdiff_t(size)));
    EXPECT_EQ(open().value().end().value, size / batch_bytes * 2);
    EXPECT_EQ(read_file(disk, first_segment)->size(), size / batch_bytes * batch_bytes);
  }
}

TEST_F(LogTest, TrimsZerosAndScrapsButNotWhatMayHaveBeenBatches) {
  filled(3);
  const Bytes whole = read_file(disk, first_segment).value();
  const auto open_with_tail = [&](std::size_t size, std::uint8_t fill) {
    Bytes longer = whole;
    longer.resize(whole.size() + size, fill);
    disk.overwrite(first_segment, longer);
    return open();
  };
  EXPECT_EQ(open_with_tail(5000, 0).value().end(), Offset(6));
  EXPECT_EQ(open_with_tail(BatchHeader::size - 1, 0xa5).value().end(), Offset(6));
  EXPECT_FALSE(open_with_tail(4096, 0xa5));
}

TEST_F(LogTest, AVoteWithoutALogIsDamage) {
  filled(3);
  ASSERT_TRUE(write_quorum_state(disk, directory, {Epoch(1)}, 0));
  ASSERT_TRUE(disk.remove(first_segment));
  EXPECT_FALSE(open());
}

TEST_F(LogTest, RetentionNeverDeletesWhatNoSnapshotCovers) {
  Log log = filled(30, 1000);
  const auto keep = [&](Retention limits) {
    return oldest_to_keep(disk, directory, log, limits, Timestamp(1h)).value().offset.value;
  };
  EXPECT_EQ(keep({.bytes = 0}), 0);
  for (const int offset : {10, 30, 50}) write_snapshot({Epoch(1), Offset(offset)});
  EXPECT_EQ(keep({}), 10);
  EXPECT_EQ(keep({.bytes = 3500}), 30);
  EXPECT_EQ(keep({.bytes = 0}), 50);
  EXPECT_EQ(keep({.age = 2h}), 10);
  EXPECT_EQ(keep({.age = 30min}), 50);

  ASSERT_TRUE(remove_before(disk, directory, log, {Epoch(1), Offset(50)}));
  const Survey left = survey(disk, directory).value();
  EXPECT_EQ(left.snapshots.size(), 1);
  EXPECT_EQ(left.start, Offset(48));
  EXPECT_EQ(left.end, Offset(60));
}

TEST_F(LogTest, AnyFlippedBitIsNamedAndChangesNothing) {
  filled(4);
  const Bytes whole = read_file(disk, first_segment).value();
  for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
    Bytes damaged = whole;
    damaged[bit / 8] ^= static_cast<std::uint8_t>(1 << bit % 8);
    disk.overwrite(first_segment, damaged);
    const auto log = open();
    ASSERT_FALSE(log) << "bit " << bit;
    EXPECT_TRUE(log.error().message.starts_with(first_segment.string() + " is damaged at offset"));
    EXPECT_EQ(read_file(disk, first_segment).value(), damaged);
  }
}

TEST_F(LogTest, AShortOrMissingOlderSegmentIsDamage) {
  const auto sizes = filled(30, 1000).segment_sizes();
  const Path second = directory / segment_name(sizes[1].base);
  Bytes bytes = read_file(disk, second).value();
  bytes.pop_back();
  disk.overwrite(second, bytes);
  EXPECT_FALSE(open());
  ASSERT_TRUE(disk.remove(second));
  EXPECT_FALSE(open());
}

TEST_F(LogTest, ALogThatStartsAfterItsSnapshotIsDamage) {
  ASSERT_TRUE(filled(30, 1000).remove_before(Offset(40)));
  EXPECT_FALSE(open());
  write_snapshot({Epoch(1), Offset(40)});
  EXPECT_EQ(open().value().end(), Offset(60));
}

TEST_F(LogTest, ASnapshotReplacesALogThatDoesNotLeadToIt) {
  filled(5);
  write_snapshot({Epoch(2), Offset(6)});
  const Log log = open().value();
  EXPECT_EQ(log.start(), Offset(6));
  EXPECT_EQ(log.end(), Offset(6));
  EXPECT_FALSE(disk.exists(first_segment).value());
}

TEST_F(LogTest, LeavesNoIndexForKafkaToTrust) {
  filled(1);
  for (const char* name :
       {"00000000000000000000.index", "leader-epoch-checkpoint", "notes.index"}) {
    ASSERT_TRUE(replace_file(disk, directory / name, {}));
  }
  ASSERT_TRUE(open());
  EXPECT_EQ(disk.list(directory).value(),
            (std::vector<std::string>{segment_name(Offset(0)), "notes.index"}));
}

// Appends, syncs and truncates until the disk fails, then cuts the power.
TEST_F(LogTest, KeepsWhatWasSyncedThroughACrashAtAnyStep) {
  Random random(7);
  Offset promised;
  Epoch epoch;
  for (int life = 0; life < 500; ++life) {
    disk.fail_after({});
    auto log = open(4000);
    ASSERT_TRUE(log) << log.error().message;
    ASSERT_GE(log->end(), promised);
    promised = log->end();
    disk.fail_after(random.below(12));

    std::vector<Offset> boundaries{log->end()};
    const auto step = [&]() -> Result<> {
      TRY(log->append(leader_change(log->end(), epoch = epoch + 1)));
      TRY(log->append(data_batch(log->end(), epoch, random.below(600) + 1)));
      boundaries.push_back(log->end());
      if (random.below(3) == 0) {
        boundaries.resize(random.below(boundaries.size()) + 1);
        promised = std::min(promised, boundaries.back());
        TRY(log->truncate(boundaries.back()));
      }
      TRY(log->sync());
      promised = log->end();
      return {};
    };
    while (step()) continue;
    disk.lose_power(random);
  }
  EXPECT_GT(promised, Offset(500));
}

TEST_F(LogTest, QuorumStateSurvivesInBothLayouts) {
  filled(0);
  EXPECT_EQ(read_quorum_state(disk, directory).value(), ElectionState());
  ElectionState state{Epoch(5), NodeId(2), ReplicaKey{NodeId(3), Uuid{4, 5}}};
  ASSERT_TRUE(write_quorum_state(disk, directory, state, 1));
  EXPECT_EQ(read_quorum_state(disk, directory).value(), state);
  ASSERT_TRUE(write_quorum_state(disk, directory, state, 0));
  state.voted_for->directory = {};
  EXPECT_EQ(read_quorum_state(disk, directory).value(), state);

  disk.overwrite(directory / "quorum-state", {});
  EXPECT_FALSE(open());
}

TEST_F(LogTest, ASnapshotCutAtAnyByteIsRefused) {
  filled(0);
  const LogEnd id{Epoch(1), Offset(9)};
  auto writer = SnapshotWriter::create(disk, directory, id, {}, {}).value();
  writer.add(TopicRecord{"orders", {1, 2}}, MetadataVersion::latest);
  ASSERT_TRUE(writer.finish());

  const Path path = directory / snapshot_name(id);
  const auto count_batches = [&]() -> Result<int> {
    auto reader = TRY(SnapshotReader::open(disk, path));
    int count = 0;
    while (TRY(reader.next())) ++count;
    return count;
  };
  EXPECT_EQ(count_batches().value(), 1);
  for (Bytes bytes = read_file(disk, path).value(); !bytes.empty();) {
    bytes.pop_back();
    disk.overwrite(path, bytes);
    EXPECT_FALSE(count_batches()) << bytes.size();
  }
}

}  // namespace
}  // namespace keelson::storage
