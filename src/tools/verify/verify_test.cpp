#include "tools/verify/verify.h"

#include <sstream>

#include <gtest/gtest.h>

#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/survey.h"
#include "storage/testing/memory_disk.h"
#include "tools/metadata/frozen_directory.h"
#include "tools/scram_option.h"

namespace keelson::tools {
namespace {

using Records = std::vector<MetadataRecord>;
using storage::Path;

constexpr MetadataVersion latest = MetadataVersion::latest;
constexpr Uuid topic_id{1, 1};

FeatureLevelRecord version(int level) {
  return {"metadata.version", static_cast<std::int16_t>(level)};
}

ConfigRecord topic_config(std::string key, std::string value) {
  return {2, "t", std::move(key), std::move(value)};
}

PartitionRecord partition(int leader, NodeIds elr = {}) {
  return {.partition_id = 0,
          .topic_id = topic_id,
          .replicas = {NodeId(1), NodeId(2)},
          .leader = NodeId(leader),
          .eligible_leader_replicas = std::move(elr)};
}

class Verify : public testing::Test {
 protected:
  Verify() {
    EXPECT_TRUE(disk.make_directories(directory));
    EXPECT_TRUE(storage::write_meta_properties(disk, "/meta", {"c", NodeId(1)}));
    roll();
  }

  void roll() {
    segment =
        disk.open(directory / storage::segment_name(end), storage::Disk::Mode::create).value();
  }

  [[nodiscard]] RecordBatch batch_of(const Records& records) const {
    BatchBuilder batch(BatchBuilder::Kind::data, end, Epoch(1), Timestamp());
    for (const MetadataRecord& record : records) {
      Writer value;
      write_metadata_record(value, record, latest);
      batch.add(std::nullopt, value.view());
    }
    return std::move(batch).finish();
  }

  void append(const Records& records) {
    EXPECT_TRUE(segment->append(batch_of(records).bytes().view()));
    end = end + std::ssize(records);
  }

  void snapshot(const Records& records) { write_snapshot({Epoch(1), end}, records); }

  void write_snapshot(LogEnd id, const Records& records) {
    auto writer = storage::SnapshotWriter::create(disk, directory, id, {}, Timestamp()).value();
    for (const MetadataRecord& record : records) writer.add(record, latest);
    EXPECT_TRUE(writer.finish());
  }

  testing::AssertionResult says(bool can_swap, std::initializer_list<std::string_view> parts) {
    disk.fail_after(0);
    std::ostringstream out;
    bool as_expected = verify(disk, config, {}, out).has_value() == can_swap;
    disk.fail_after(std::nullopt);
    printed = out.str();
    for (const std::string_view part : parts)
      as_expected &= printed.find(part) != std::string::npos;
    return testing::AssertionResult(as_expected) << printed;
  }

  storage::MemoryDisk disk;
  config::NodeConfig config{.node_id = NodeId(1),
                            .log_dirs = {"/meta"},
                            .metadata_log_dir = "/meta",
                            .controller_listeners = {{"CONTROLLER", "", 9093}},
                            .quorum = {.bootstrap_servers = {{"localhost", 9093}}}};
  const Path directory = storage::partition_directory("/meta");
  std::unique_ptr<storage::File> segment;
  Offset end;
  std::string printed;
};

TEST_F(Verify, PassesOverHarmlessDifferencesAndAnUnfinishedTail) {
  append({version(25), TopicRecord{"t", topic_id}, partition(1, {NodeId(2)}),
          topic_config("message.format.version", "2.8")});
  snapshot({version(25), TopicRecord{"t", topic_id}, partition(1)});
  append({BeginTransactionRecord{}, RemoveTopicRecord{topic_id}});
  ASSERT_TRUE(segment->append(batch_of({NoOpRecord{}}).bytes().view().first(30)));
  EXPECT_TRUE(says(true, {"matches", "offset 6", "topics 1"}));
}

TEST_F(Verify, ComparesARetiredConfigWhereTheSnapshotHasIt) {
  const auto state = [](const char* format) {
    return Records{version(21), TopicRecord{"t", topic_id},
                   topic_config("message.format.version", format)};
  };
  append(state("2.8"));
  snapshot(state("2.8"));
  EXPECT_TRUE(says(true, {"matches"}));
  append({NoOpRecord{}});
  snapshot(state("3.0"));
  EXPECT_TRUE(says(false, {"message.format.version", "another value"}));
}

TEST_F(Verify, PassesOverConfigsThatKafkaKeptFromADeletedTopic) {
  const TopicRecord again{"t", Uuid{2, 2}};
  append({version(33), TopicRecord{"t", topic_id}, topic_config("retention.ms", "1"),
          RemoveTopicRecord{topic_id}, again});
  snapshot({version(33), again, topic_config("retention.ms", "1")});
  EXPECT_TRUE(says(true, {"matches"}));
  snapshot({version(33), again, topic_config("retention.ms", "2")});
  EXPECT_TRUE(says(false, {"only in the snapshot"}));
}

TEST_F(Verify, ListsAllThatIsInTheWayAndNoSecret) {
  append({version(33), TopicRecord{"t", topic_id}, partition(1), ConfigRecord{4, "", "key", "hush"},
          topic_config("retention.ms", "1")});
  snapshot({version(33), TopicRecord{"t", topic_id}, partition(2),
            ConfigRecord{4, "", "key", "hush!"}, TopicRecord{"extra", Uuid{2, 2}}});
  append({RemoveAccessControlEntryRecord{}});
  config.roles.broker = true;
  config.properties.set("create.topic.policy.class.name", "com.example.Policy");
  config.node_id = NodeId(2);
  EXPECT_TRUE(says(false, {"broker role", "com.example.Policy", "formatted for node 1",
                           "partition 0 of topic \"t\"", "\"extra\"", "\"retention.ms\"", "\"key\"",
                           "at offset 5"}));
  EXPECT_EQ(printed.find("hush"), std::string::npos);
}

TEST_F(Verify, ComparesFromTheFirstSnapshotThatTheLogReaches) {
  append({version(33)});
  snapshot({version(33)});
  roll();
  ASSERT_TRUE(disk.remove(directory / storage::segment_name(Offset(0))));
  append({TopicRecord{"t", topic_id}});
  snapshot({version(33)});
  EXPECT_TRUE(says(false, {"loads", "is missing from the snapshot"}));
}

TEST_F(Verify, RefusesLevelsThatWeDoNotKnow) {
  append({version(33), FeatureLevelRecord{"future.version", 0}});
  EXPECT_TRUE(says(true, {}));
  append({FeatureLevelRecord{"future.version", 1}});
  EXPECT_TRUE(says(false, {"future.version", "3.3-IV3 to 4.4-IV2"}));
  snapshot({version(34)});
  EXPECT_TRUE(says(false, {"level 34", "3.3-IV3 to 4.4-IV2", "newer Keelson"}));
}

TEST_F(Verify, AnOldBeginningCountsUntilASnapshotCoversIt) {
  write_snapshot(storage::zero_snapshot, {version(4)});
  append({TopicRecord{"t", topic_id}});
  EXPECT_TRUE(says(false, {"before metadata.version existed", "Kafka 3.9"}));
  append({version(4)});
  snapshot({version(4), TopicRecord{"t", topic_id}});
  append({version(21)});
  EXPECT_TRUE(says(false, {"level 4", "Kafka 3.9"}));
  snapshot({version(21), TopicRecord{"t", topic_id}});
  EXPECT_TRUE(says(true, {"3.9-IV0"}));
}

TEST_F(Verify, AMigrationFromZooKeeperMustBeFinished) {
  append({version(21), ZkMigrationStateRecord{2}});
  EXPECT_TRUE(says(false, {"ZooKeeper", "Kafka 3.9"}));
  append({ZkMigrationStateRecord{1}});
  snapshot({version(21), ZkMigrationStateRecord{1}});
  EXPECT_TRUE(says(false, {"ZooKeeper"}));
  append({ZkMigrationStateRecord{3}});
  EXPECT_TRUE(says(true, {}));
}

TEST_F(Verify, AFrozenLogOutlivesItsFiles) {
  append({version(33)});
  const auto frozen = FrozenDirectory::freeze(disk, directory).value();
  roll();
  append({NoOpRecord{}});
  snapshot({version(33)});
  ASSERT_TRUE(disk.remove(directory / storage::segment_name(Offset(0))));
  EXPECT_EQ(storage::survey(*frozen, directory).value().end, Offset(1));
}

TEST(ScramOption, NoErrorRepeatsThePassword) {
  for (const std::string_view text :
       {"SCRAM-SHA-1=[name=a,password=hush]", "SCRAM-SHA-256=[name=a,password=hush",
        "SCRAM-SHA-256", "SCRAM-SHA-256=[name=a,password=x,hush]",
        "SCRAM-SHA-256=[name=a,password=x,hush=y]", "SCRAM-SHA-256=[password=hush]",
        "SCRAM-SHA-256=[name=a,saltedpassword=hush]",
        "SCRAM-SHA-256=[name=a,salt=AA==,saltedpassword=hush!]",
        "SCRAM-SHA-256=[name=a,password=hush,iterations=1]"}) {
    const auto parsed = parse_scram_option(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_EQ(parsed.error().message.find("hush"), std::string::npos) << parsed.error().message;
  }
}

TEST(ScramOption, EachCredentialGetsASaltOfItsOwn) {
  constexpr std::string_view text = "SCRAM-SHA-512=[name=a,password=b]";
  EXPECT_NE(parse_scram_option(text).value().salt, parse_scram_option(text).value().salt);
}

}  // namespace
}  // namespace keelson::tools
