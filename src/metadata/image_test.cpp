// Properties of the image under seeded random records, valid and not.

#include "metadata/image.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "metadata/replay.h"
#include "metadata/write_image.h"

namespace keelson::metadata {
namespace {

// Few names and ids, so that records often meet what earlier ones made.
class RandomRecords {
 public:
  explicit RandomRecords(std::uint64_t seed) : random_(seed) {}

  MetadataRecord next() {
    switch (random_.below(18)) {
      case 0:
        return RegisterBrokerRecord{
            .broker_id = node(), .broker_epoch = epoch(), .log_dirs = {id()}};
      case 1:
        return BrokerRegistrationChangeRecord{node(), epoch(), small<std::int8_t>()};
      case 2:
        return UnregisterBrokerRecord{node(), epoch()};
      case 3:
        return topic();
      case 4:
        return RemoveTopicRecord{id()};
      case 5:
      case 6:
        return PartitionRecord{.partition_id = index(),
                               .topic_id = id(),
                               .replicas = nodes(),
                               .isr = nodes(),
                               .leader = node(),
                               .eligible_leader_replicas = nodes()};
      case 7:
      case 8:
        return PartitionChangeRecord{
            .partition_id = index(), .topic_id = id(), .isr = nodes(), .leader = node()};
      case 9:
        return ClearElrRecord{name()};
      case 10:
        return ConfigRecord{2, name(), name(), coin() ? std::optional(name()) : std::nullopt};
      case 11:
        return ClientQuotaRecord{{{"user", name()}}, name(), small<double>(), coin()};
      case 12:
        return ProducerIdsRecord{node(), epoch(), static_cast<std::int64_t>(random_.below(1000))};
      case 13:
        return AccessControlEntryRecord{id(), 2, name(), 3, "User:" + name(), "*", 3, 3};
      case 14:
        return RemoveAccessControlEntryRecord{id()};
      case 15:
        return UserScramCredentialRecord{.name = name(), .mechanism = 1, .iterations = index()};
      case 16:
        return RemoveUserScramCredentialRecord{name(), 1};
      default:
        return FeatureLevelRecord{"group.version", small<std::int16_t>()};
    }
  }

 private:
  template <class T>
  T small() {
    return static_cast<T>(random_.below(3));
  }
  bool coin() { return random_.below(2) == 0; }
  NodeId node() { return NodeId(small<std::int32_t>()); }
  NodeIds nodes() { return coin() ? NodeIds{node()} : NodeIds{NodeId(2), NodeId(0), NodeId(1)}; }
  BrokerEpoch epoch() { return BrokerEpoch(coin() ? 1 : 2); }
  Uuid id() { return {7, small<std::int64_t>()}; }
  std::string name() { return std::to_string(small<int>()); }
  std::int32_t index() { return small<std::int32_t>() * 100; }
  TopicRecord topic() {
    const auto number = small<std::int64_t>();
    return {std::to_string(number), Uuid{7, number}};
  }

  Random random_;
};

Image through_a_snapshot(const Image& image) {
  Image loaded;
  write_image(
      image, [&](const MetadataRecord& record) { EXPECT_TRUE(replay(loaded, record, Offset(0))); });
  return loaded;
}

TEST(Image, IsTheSameFromASnapshotAndItsCopiesNeverChange) {
  int accepted = 0;
  int refused = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    RandomRecords records(seed);
    Image image;
    ASSERT_TRUE(replay(image, FeatureLevelRecord{"metadata.version", 33}, Offset(0)));
    for (int offset = 1; offset <= 500; ++offset) {
      const Image copy = image;
      const Image loaded = through_a_snapshot(image);
      const bool replayed = replay(image, records.next(), Offset(offset)).has_value();
      ++(replayed ? accepted : refused);
      ASSERT_TRUE(copy == loaded) << "at offset " << offset;
      ASSERT_TRUE(replayed || image == loaded) << "at offset " << offset;
    }
  }
  EXPECT_GT(accepted, 3000);
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace keelson::metadata
