#include "metadata/replay.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "metadata/directory.h"
#include "metadata/timeline.h"
#include "metadata/write_image.h"

namespace keelson::metadata {
namespace {

constexpr NodeId one(1);
constexpr NodeId two(2);
constexpr BrokerEpoch epoch(5);
constexpr Uuid topic_id{7, 7};
constexpr Uuid unknown_id{9, 9};
constexpr Uuid disk{1, 1};
constexpr Uuid other_disk{-1, 1};
constexpr Uuid acl_id{3, 3};

AccessControlEntryRecord acl(Uuid id) { return {id, 2, "a.b", 3, "User:ann", "*", 3, 3}; }

// An image with something of every kind.
class ReplayTest : public ::testing::Test {
 protected:
  ReplayTest() {
    accept({
        FeatureLevelRecord{"group.version", 1},
        FeatureLevelRecord{"metadata.version", 33},
        DelegationTokenRecord{.owner = "User:ann", .token_id = "token"},
        UserScramCredentialRecord{.name = "ann", .mechanism = 1, .salt = {1}, .iterations = 4096},
        acl(acl_id),
        ProducerIdsRecord{one, epoch, 1000},
        ClientQuotaRecord{{{"user", "ann"}, {"client-id", std::nullopt}}, "request_percentage", 5},
        ConfigRecord{2, "a.b", "retention.ms", "1"},
        TopicRecord{"a.b", topic_id},
        PartitionRecord{.partition_id = 0,
                        .topic_id = topic_id,
                        .replicas = {one, two},
                        .isr = {one},
                        .leader = one,
                        .leader_epoch = Epoch(0),
                        .partition_epoch = 0,
                        .directories = {disk, directory::unassigned},
                        .eligible_leader_replicas = NodeIds{two}},
        PartitionRecord{.partition_id = 1, .topic_id = topic_id, .replicas = {one}},
        RegisterControllerRecord{.controller_id = NodeId(9)},
        RegisterBrokerRecord{
            .broker_id = one, .broker_epoch = epoch, .log_dirs = {disk, other_disk}},
    });
  }

  void accept(const std::vector<MetadataRecord>& records) {
    for (const MetadataRecord& record : records) {
      const Result<> replayed = replay(image, record, offset);
      ASSERT_TRUE(replayed) << replayed.error().message;
      offset = offset + 1;
    }
  }

  [[nodiscard]] Partition partition(int index) const {
    return image.topics.find(topic_id)->partitions.find(index).value();
  }

  Image image;
  Offset offset;
};

TEST_F(ReplayTest, RefusesWhatHaltsJavaAndChangesNothing) {
  const std::vector<MetadataRecord> faults{
      FeatureLevelRecord{"metadata.version", 6},
      FeatureLevelRecord{"metadata.version", 34},
      FeatureLevelRecord{"group.version", 2},
      FeatureLevelRecord{"unknown.version", 1},
      BeginTransactionRecord{},
      EndTransactionRecord{},
      AbortTransactionRecord{},
      RegisterBrokerRecord{.broker_id = two, .end_points = {{"", "host", 1, 0}}},
      RegisterBrokerRecord{.broker_id = two, .end_points = {{"A", "host", 1, 4}}},
      RegisterBrokerRecord{.broker_id = two, .log_dirs = {disk}},
      BrokerRegistrationChangeRecord{two, epoch, 1},
      BrokerRegistrationChangeRecord{one, epoch + 1, 1},
      BrokerRegistrationChangeRecord{one, epoch, 2},
      BrokerRegistrationChangeRecord{one, epoch, -1, -1},
      FenceBrokerRecord{two, epoch},
      UnfenceBrokerRecord{one, epoch + 1},
      UnregisterBrokerRecord{one, epoch + 1},
      UnregisterControllerRecord{one},
      TopicRecord{"a.b", topic_id},
      PartitionRecord{.topic_id = unknown_id},
      PartitionRecord{.topic_id = topic_id, .replicas = {one, two}, .directories = {disk}},
      PartitionRecord{.topic_id = topic_id, .leader_recovery_state = 2},
      PartitionChangeRecord{0, unknown_id},
      PartitionChangeRecord{2, topic_id},
      PartitionChangeRecord{.partition_id = 0, .topic_id = topic_id, .replicas = NodeIds{one}},
      PartitionChangeRecord{.partition_id = 0, .topic_id = topic_id, .leader_recovery_state = 2},
      RemoveTopicRecord{unknown_id},
      ClearElrRecord{"unknown"},
      ConfigRecord{4, "one", "key", "value"},
      ProducerIdsRecord{one, epoch, 1000},
      acl(unknown_id),
      RemoveAccessControlEntryRecord{unknown_id},
      RemoveUserScramCredentialRecord{"ann", 2},
  };
  const Image before = image;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    EXPECT_FALSE(replay(image, faults[i], offset)) << i;
    ASSERT_TRUE(image == before) << i;
  }
}

TEST_F(ReplayTest, AcceptsWhatJavaShrugsOff) {
  const Image before = image;
  accept({NoOpRecord{}, ZkMigrationStateRecord{}, FeatureLevelRecord{"kraft.version", 1},
          FeatureLevelRecord{"unknown.version", 0}, FeatureLevelRecord{"group.version", 1},
          FenceBrokerRecord{one, epoch}, BrokerRegistrationChangeRecord{one, epoch},
          ConfigRecord{2, "unknown", "key", std::nullopt}, ConfigRecord{8, "1", "root", "DEBUG"},
          RemoveDelegationTokenRecord{"unknown"},
          ClientQuotaRecord{{{"ip", "::1"}}, "key", 0, true}});
  EXPECT_TRUE(image == before);
  EXPECT_EQ(image.features.changed_at, Offset(1));
}

TEST_F(ReplayTest, KeepsTheConfigsOfOtherReleasesUntilTheyAreDeleted) {
  const Image before = image;
  std::vector<ConfigRecord> configs = {{2, "a.b", "message.format.version", "3.0"},
                                       {2, "a.b", "message.timestamp.difference.max.ms", "1"},
                                       {2, "a.b", "message.downconversion.enable", "false"},
                                       {16, "subscription", "a.later.key", "1"},
                                       {32, "group", "a.later.key", "1"}};
  accept({configs.begin(), configs.end()});
  std::vector<MetadataRecord> snapshot;
  write_image(image, [&](const MetadataRecord& record) { snapshot.push_back(record); });
  for (ConfigRecord& config : configs) {
    EXPECT_EQ(std::ranges::count(snapshot, MetadataRecord(config)), 1) << config.name;
    config.value.reset();
  }
  accept({configs.begin(), configs.end()});
  EXPECT_TRUE(image == before);
}

TEST(Replay, NeedsASupportedMetadataVersionFirst) {
  Image image;
  EXPECT_FALSE(replay(image, TopicRecord{"a", topic_id}, Offset(0)));
  const Result<> old = replay(image, FeatureLevelRecord{"metadata.version", 1}, Offset(0));
  ASSERT_FALSE(old);
  EXPECT_NE(old.error().message.find("3.3-IV3"), std::string::npos);
  EXPECT_NE(old.error().message.find("4.4-IV2"), std::string::npos);
}

TEST_F(ReplayTest, CountsEpochs) {
  accept({PartitionChangeRecord{0, topic_id, NodeIds{one, two}}});
  EXPECT_EQ(partition(0).leader_epoch, Epoch(0));
  accept({PartitionChangeRecord{.partition_id = 0, .topic_id = topic_id, .leader = one},
          PartitionChangeRecord{.partition_id = 0, .topic_id = topic_id, .leader = NodeId(-1)}});
  EXPECT_EQ(partition(0).leader, std::nullopt);
  EXPECT_EQ(partition(0).leader_epoch, Epoch(2));
  EXPECT_EQ(partition(0).partition_epoch, 3);
}

TEST_F(ReplayTest, MigratingDirectoriesFollowTheReplicas) {
  accept({PartitionChangeRecord{
      .partition_id = 1, .topic_id = topic_id, .replicas = NodeIds{one, two}}});
  EXPECT_EQ(partition(1).directory_of(two), directory::migrating);
}

TEST_F(ReplayTest, ClearingTheElrTouchesOnlyPartitionsThatHaveOne) {
  const Partition untouched = partition(1);
  accept({ClearElrRecord{""}, ClearElrRecord{"a.b"}});
  EXPECT_TRUE(partition(0).elr.empty());
  EXPECT_EQ(partition(0).partition_epoch, 1);
  EXPECT_EQ(partition(1), untouched);
}

TEST_F(ReplayTest, TracksABrokerAndItsDirectories) {
  accept({BrokerRegistrationChangeRecord{one, epoch, -1}});
  EXPECT_TRUE(image.is_active(one));
  EXPECT_EQ(image.brokers.find(one)->registered_at, offset - 2);
  EXPECT_EQ(image.brokers.find(one)->log_dirs, (std::vector{other_disk, disk}));
  EXPECT_EQ(image.directory_for_new_replica(one), directory::unassigned);

  accept({BrokerRegistrationChangeRecord{one, epoch, 0, 1, {disk}, std::vector{disk}}});
  EXPECT_FALSE(image.is_active(one));
  EXPECT_FALSE(image.brokers.find(one)->is_online(other_disk));
  EXPECT_FALSE(image.brokers.find(one)->accepts_replicas());
  EXPECT_EQ(image.directory_for_new_replica(one), disk);

  accept({UnregisterBrokerRecord{one, epoch},
          RegisterBrokerRecord{.broker_id = two, .log_dirs = {disk, other_disk}}});
}

TEST_F(ReplayTest, FindsCollidingNames) {
  accept({TopicRecord{"c_d", unknown_id}});
  EXPECT_EQ(image.topics.find_collision("a_b")->name, "a.b");
  EXPECT_EQ(image.topics.find_collision("c.d")->name, "c_d");
  EXPECT_EQ(image.topics.find_collision("a.b"), nullptr);
  EXPECT_EQ(image.topics.find_collision("c_d"), nullptr);
  accept({RemoveTopicRecord{topic_id}});
  EXPECT_EQ(image.topics.find_collision("a_b"), nullptr);
}

TEST_F(ReplayTest, RemovalsLeaveNothingBehind) {
  accept({RemoveTopicRecord{topic_id}, UnregisterBrokerRecord{one, epoch},
          UnregisterControllerRecord{NodeId(9)}, RemoveAccessControlEntryRecord{acl_id},
          RemoveUserScramCredentialRecord{"ann", 1}, RemoveDelegationTokenRecord{"token"},
          FeatureLevelRecord{"group.version", 0},
          ClientQuotaRecord{
              {{"client-id", std::nullopt}, {"user", "ann"}}, "request_percentage", 0, true}});
  EXPECT_TRUE(image == (Image{.features = {MetadataVersion::latest}, .next_producer_id = 1000}));
  EXPECT_EQ(image.topics.find("a.b"), nullptr);
}

TEST_F(ReplayTest, ASnapshotIsInKafkasOrderAndLoadsToAnEqualImage) {
  Image loaded;
  std::vector<int> types;
  write_image(image, [&](const MetadataRecord& record) {
    EXPECT_TRUE(replay(loaded, record, Offset(99)));
    EXPECT_TRUE(loaded.metadata_version());
    types.push_back(schema_of(record).id);
  });
  EXPECT_EQ(types, (std::vector{12, 12, 0, 27, 2, 3, 3, 4, 14, 15, 18, 11, 10}));
  EXPECT_TRUE(loaded == image);
  EXPECT_EQ(loaded.brokers.find(one)->registered_at, Offset(99));
}

TEST_F(ReplayTest, ATransactionShowsOnlyOnceItEnds) {
  Timeline open(image);
  EXPECT_FALSE(open.apply(EndTransactionRecord{}, offset));
  EXPECT_FALSE(open.apply(AbortTransactionRecord{}, offset));
  ASSERT_TRUE(open.apply(BeginTransactionRecord{}, offset));
  EXPECT_FALSE(open.apply(BeginTransactionRecord{}, offset));
  ASSERT_TRUE(open.apply(RemoveTopicRecord{topic_id}, offset));
  EXPECT_TRUE(open.in_transaction());
  EXPECT_EQ(open.stable().topics.size(), 1);
  EXPECT_EQ(open.latest().topics.size(), 0);

  Timeline ended = open;
  ASSERT_TRUE(ended.apply(EndTransactionRecord{}, offset));
  EXPECT_TRUE(ended == Timeline(open.latest()));
  Timeline aborted = open;
  ASSERT_TRUE(aborted.apply(AbortTransactionRecord{}, offset));
  EXPECT_TRUE(aborted == Timeline(image));
}

}  // namespace
}  // namespace keelson::metadata
