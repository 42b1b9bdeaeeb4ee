#include "broker/log/log_directory.h"

#include <gtest/gtest.h>

#include "broker/log/log_store.h"
#include "broker/log/testing/log_fixture.h"
#include "storage/file_names.h"

namespace keelson::broker {
namespace {

class LogDirectoryTest : public testing::Test, protected LogHost {
 protected:
  void SetUp() override {
    must(disk.make_directories("/logs"));
    reopen();
    directory->create(id, "topic").value()->set_config(config);
  }

  PartitionLog& log() { return *directory->logs().at(id).log; }
  static storage::Path file(std::int64_t base, std::string_view extension) {
    return folder / storage::segment_name(Offset(base), extension);
  }

  // Batches of one record, ten to a segment, each with its offset as sequence and timestamp.
  void append(int count, const std::string& key = "key", bool is_tombstone = false) {
    for (; count > 0; --count) {
      const Offset offset = log().end();
      const BatchHeader header{.base_offset = offset,
                               .epoch = Epoch(1),
                               .producer_id = key == "key" ? 7 : -1,
                               .producer_epoch = 0,
                               .base_sequence = static_cast<std::int32_t>(offset.value)};
      TestRecord record{key, std::string(920, 'v'), Timestamp(Milliseconds(offset.value))};
      if (is_tombstone) record.value.reset();
      must(log().append(make_batch(header, {record})));
    }
  }

  void close() {
    drain();
    must(directory->close(BrokerEpoch(5)));
  }

  void reopen() {
    end();
    must(directory.emplace(environment, "/logs", Uuid{1, 1}).load(random));
    for (const auto& [each, entry] : directory->logs()) entry.log->set_config(config);
  }

  void flip(const storage::Path& path, std::size_t position) {
    Bytes contents = storage::read_file(disk, path).value();
    contents.at(position) ^= 1;
    disk.overwrite(path, contents);
  }

  void expect_whole(std::int64_t count) {
    ASSERT_EQ(std::ssize(read_records(log(), 1)), count);
    for (std::int64_t offset = 0; offset < count; ++offset) {
      const auto found = log().find(Timestamp(Milliseconds(offset)), log().end()).value();
      ASSERT_EQ(found ? found->offset.value : -1, offset);
    }
    EXPECT_EQ(log().producers().producers().at(7).batches.back().last_offset.value, count - 1);
    EXPECT_EQ(log().epochs().at(Offset(0)), Epoch(1));
  }

  // Of what is left after a round of compaction.
  std::string compacted_keys() {
    append(11, "z");
    drain();
    log().raise_high_watermark(log().end());
    const CompactionPlan plan = log().plan_compaction().value().value();
    must(log().install(plan, compact(disk, plan, SIZE_MAX, false).value()));
    std::string keys;
    for (const TestRecord& record : read_records(log())) {
      if (record.key != "z") keys += *record.key + (record.value ? " " : "! ");
    }
    return keys;
  }

  static inline const storage::Path folder = "/logs/topic-0";
  PartitionId id{Uuid{3, 3}, 0};
  Random random{1};
  std::shared_ptr<LogConfig> config =
      std::make_shared<LogConfig>(LogConfig{.segment_bytes = 10000, .dirty_ratio_min = 0});
  std::optional<LogDirectory> directory;
};

TEST_F(LogDirectoryTest, VouchesForACleanShutdownOnce) {
  append(25);
  log().raise_high_watermark(Offset(20));
  log().raise_start(Offset(3));
  close();
  disk.lose_power(random);
  reopen();
  EXPECT_EQ(directory->clean_epoch(), BrokerEpoch(5));
  EXPECT_EQ(log().start(), Offset(3));
  EXPECT_EQ(log().high_watermark(), Offset(20));
  EXPECT_EQ(log().end(), Offset(25));

  disk.lose_power(random);
  reopen();
  EXPECT_EQ(directory->clean_epoch(), std::nullopt);
}

TEST_F(LogDirectoryTest, DoesNotVouchOnceALogIsGoneThoughItKnewOfNoCommit) {
  append(3);
  const storage::Path folder = log().directory();
  close();
  must(disk.remove(folder));
  must(directory.emplace(environment, "/logs", Uuid{1, 1}).load(random));
  EXPECT_EQ(directory->clean_epoch(), std::nullopt);
}

TEST_F(LogDirectoryTest, DoesNotVouchForALogThatHasLostItsEnd) {
  append(25);
  close();
  must(disk.remove(file(20, ".log")));
  reopen();
  EXPECT_EQ(directory->clean_epoch(), std::nullopt);
  expect_whole(20);
}

TEST_F(LogDirectoryTest, DoesNotVouchAfterACrashWhileItCutsALog) {
  append(24);
  for (int changes = 0; changes < 30; ++changes) {
    append(1);
    close();
    flip(file(20, ".log"), 4500);
    disk.fail_after(changes);
    std::ignore = directory.emplace(environment, "/logs", Uuid{1, 1}).load(random);
    reopen();
    EXPECT_EQ(log().end(), Offset(24));
    EXPECT_EQ(directory->clean_epoch(), std::nullopt) << changes;
  }
}

TEST_F(LogDirectoryTest, ANewTopicTakesNothingFromTheLastOfItsName) {
  append(25);
  log().raise_start(Offset(20));
  directory->checkpoint();
  drain();
  must(directory->remove(id, LogDirectory::Fate::deleted, random));
  id.topic = Uuid{4, 4};
  directory->create(id, "topic").value()->set_config(config);
  append(30);
  reopen();
  EXPECT_EQ(directory->logs().size(), 1);
  EXPECT_EQ(log().high_watermark(), Offset(0));
  expect_whole(30);

  directory->checkpoint();
  drain();
  const std::vector<std::string> names = disk.list("/logs").value();
  for (const std::string& name : names) EXPECT_FALSE(name.ends_with("-delete")) << name;
  reopen();
  expect_whole(30);
}

TEST_F(LogDirectoryTest, OffsetsOfALostTailDoNotApplyToWhatTakesItsPlace) {
  append(8);
  log().raise_start(Offset(8));
  directory->checkpoint();
  drain();
  disk.overwrite(file(0, ".log"), {});
  reopen();
  append(9);
  reopen();
  EXPECT_EQ(log().high_watermark(), Offset(0));
  expect_whole(9);
}

TEST_F(LogDirectoryTest, OffsetsOfRecordsThatALeaderLackedDoNotApplyToItsOwn) {
  for (const auto rewind : {&PartitionLog::truncate, &PartitionLog::restart_at}) {
    append(8);
    log().raise_start(log().end() - 1);
    directory->checkpoint();
    drain();
    log().raise_cleaned_to(log().end());
    directory->checkpoint();  // This one is overtaken.
    const Offset end = log().end() - 5;
    must((log().*rewind)(end));
    append(9);
    drain();
    reopen();
    EXPECT_EQ(log().end(), end + 9);
    EXPECT_EQ(log().start(), end);
    EXPECT_EQ(log().high_watermark(), end);
    EXPECT_EQ(log().cleaned_to(), end);
  }
}

TEST_F(LogDirectoryTest, NoPowerCutGivesANewTopicTheOffsetsOfAStray) {
  for (int round = 0; round < 30; ++round) {
    append(5);
    log().raise_start(log().end());
    close();
    reopen();
    must(directory->remove(id, LogDirectory::Fate::stray, random));
    const PartitionId stray = std::exchange(id, {Uuid{4, round}, 0});
    directory->create(id, "topic").value()->set_config(config);
    append(8);
    for (const storage::Path& name : {file(0, ".log"), folder / "partition.metadata"}) {
      must(disk.open(name, storage::Disk::Mode::update).value()->sync());
    }
    must(disk.sync_directory(folder));  // As the kernel may have done unasked.
    disk.lose_power(random);
    reopen();
    if (directory->logs().contains(stray)) {
      id = stray;
    } else if (directory->logs().contains(id)) {
      EXPECT_EQ(log().start(), Offset(0)) << round;
    } else {
      directory->create(id, "topic").value()->set_config(config);
    }
    directory->checkpoint();
    drain();
  }
}

TEST_F(LogDirectoryTest, NoPowerCutBringsBackTheDeletedRecordsOfARecreatedTopic) {
  for (int round = 0; round < 10; ++round) {
    must(directory->remove(id, LogDirectory::Fate::deleted, random));
    id.topic = Uuid{4, round};
    directory->create(id, "topic").value()->set_config(config);
    append(25);
    drain();
    log().raise_start(Offset(7));
    directory->checkpoint();
    drain();
    disk.lose_power(random);
    reopen();
    EXPECT_EQ(log().start(), Offset(7)) << round;
  }
}

TEST_F(LogDirectoryTest, NoPowerCutLeavesAPartitionInTwoDirectories) {
  const Identity identity{.log_dirs = {{"/logs", Uuid{1, 1}}, {"/more", Uuid{2, 2}}}};
  const config::LogUpkeepConfig upkeep;
  must(disk.make_directories("/more"));
  close();
  for (int round = 0; round < 10; ++round) {
    end();
    LogStore store(environment, identity, upkeep, random);
    store.load([] {});
    drain();
    ASSERT_FALSE(halted) << round;
    const Uuid other = store.directory_of(id)->id() == Uuid{1, 1} ? Uuid{2, 2} : Uuid{1, 1};
    must(store.remove_unless([](PartitionId) { return false; }, LogDirectory::Fate::deleted));
    const auto moved = store.find_or_create(id, "topic", other).value();
    must(moved->close());
    must(disk.sync_directory(moved->directory().parent_path()));
    disk.lose_power(random);
  }
}

TEST_F(LogDirectoryTest, ALogThatWasStartedAfreshOutlivesAKill) {
  must(log().restart_at(Offset(500)));
  append(5);
  reopen();
  EXPECT_EQ(log().start(), Offset(500));
  EXPECT_EQ(log().end(), Offset(505));
}

TEST_F(LogDirectoryTest, DoesWithoutItsIndexesSnapshotsAndEpochs) {
  append(28);
  for (const std::string_view ending : {".index", ".timeindex", ".snapshot", "checkpoint"}) {
    for (const int harm : {0, 1, 2}) {
      SCOPED_TRACE(fmt::format("{} {}", ending, harm));
      close();
      const std::vector<std::string> names = disk.list(folder).value();
      for (const std::string& name : names) {
        if (!name.ends_with(ending)) continue;
        harm == 2 ? must(disk.remove(folder / name))
                  : disk.overwrite(folder / name, Bytes(harm * 24, 0xff));
      }
      reopen();
      EXPECT_EQ(directory->clean_epoch(), BrokerEpoch(5));
      expect_whole(28);
    }
  }
}

TEST_F(LogDirectoryTest, AnIndexThatPointsAstrayCostsNoRecords) {
  append(28);
  close();
  flip(file(10, ".index"), 7);
  flip(file(20, ".index"), 7);
  reopen();
  EXPECT_EQ(directory->clean_epoch(), BrokerEpoch(5));
  expect_whole(28);
}

TEST_F(LogDirectoryTest, ATombstoneStaysForItsRetentionAndThenGoes) {
  config->compacts = true;
  append(2, "a");
  append(2, "b");
  append(1, "a", true);
  EXPECT_EQ(compacted_keys(), "b a! ");
  loop.time += config->tombstone_retention - 1ms;
  EXPECT_EQ(compacted_keys(), "b a! ");
  loop.time += 1ms;
  EXPECT_EQ(compacted_keys(), "b ");
}

TEST_F(LogDirectoryTest, RetentionByAgeSparesWhatIsNotCommitted) {
  config->retention_age = 1s;
  append(35);
  drain();
  log().raise_high_watermark(Offset(25));
  must(log().enforce_retention(24h));
  EXPECT_EQ(log().start(), Offset(20));
  EXPECT_FALSE(disk.exists(file(10, ".log")).value());

  log().raise_high_watermark(Offset(35));
  for (int round = 0; round < 2; ++round, drain()) must(log().enforce_retention(24h));
  reopen();
  EXPECT_EQ(log().size(), 0);
  EXPECT_EQ(log().start(), Offset(35));
  EXPECT_TRUE(log().producers().producers().contains(7));
}

}  // namespace
}  // namespace keelson::broker
