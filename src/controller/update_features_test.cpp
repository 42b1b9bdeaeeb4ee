#include "controller/update_features.h"

#include <gtest/gtest.h>

#include "controller/alter_configs.h"
#include "controller/create_topics.h"
#include "controller/reassignments.h"
#include "controller/testing/test_controller.h"
#include "protocol/features.h"

namespace keelson::controller {
namespace {

using testing::nodes;
using Update = UpdateFeaturesRequest::FeatureUpdate;

constexpr ErrorCode ok = ErrorCode::none;
constexpr ErrorCode refused = ErrorCode::invalid_update_version;
constexpr const char* version = "metadata.version";
constexpr const char* elr = "eligible.leader.replicas.version";

Update up(const char* name, std::int16_t level) { return {name, level, false, 1}; }
Update down(const char* name, std::int16_t level) { return {name, level, false, 2}; }

struct ClusterAtLevel : testing::TestController {
  explicit ClusterAtLevel(std::int16_t level) : TestController(MetadataVersion{level}) {}

  ErrorCode update(std::vector<Update> updates) {
    return submit(UpdateFeaturesRequest{.feature_updates = std::move(updates)}).error_code;
  }
  void add_controller(int id, std::vector<FeatureRange> features = supported_features()) {
    submit(ControllerRegistrationRequest{.controller_id = NodeId(id),
                                         .features = std::move(features)});
  }
  ErrorCode unregister_controller(int id) {
    return submit(UnregisterControllerRequest{NodeId(id)}).error_code;
  }
};

TEST(UpdateFeatures, IsAllOrNothing) {
  ClusterAtLevel cluster(21);
  for (const Update& bad : {up("no.such", 0), up("group.version", 2), up("group.version", -1),
                            down("group.version", 1), Update{"group.version", 1, false, 0}}) {
    EXPECT_EQ(cluster.update({up(version, 22), bad}), refused);
    EXPECT_TRUE(cluster.written.empty());
  }
  EXPECT_EQ(cluster.update({up(version, 34)}), refused);
  const UpdateFeaturesRequest trial{.feature_updates = {up(version, 22)}, .validate_only = true};
  EXPECT_EQ(cluster.submit(trial, 1).results.at(0).feature, version);
  EXPECT_TRUE(cluster.written.empty());
}

TEST(UpdateFeatures, DowngradesOnlyWhereTheFormatStayed) {
  ClusterAtLevel cluster(29);
  EXPECT_EQ(cluster.update({up(version, 23)}), refused);
  EXPECT_EQ(cluster.update({down(version, 22)}), refused);
  EXPECT_EQ(cluster.update({{version, 22, false, 3}}), refused);
  EXPECT_EQ(cluster.update({down(version, 23), down("group.version", 0)}), ok);
  EXPECT_EQ(cluster.image().metadata_version(), MetadataVersion{23});
  EXPECT_EQ(cluster.image().features.level("group.version"), 0);
}

TEST(UpdateFeatures, WaitsForEveryNodeToSupportTheLevel) {
  ClusterAtLevel cluster(20);
  BrokerRegistrationRequest old = cluster.registration(1);
  old.features = {{version, 1, 21}};
  cluster.submit(old);
  EXPECT_EQ(cluster.update({up(version, 22)}), refused);
  EXPECT_EQ(cluster.update({up("group.version", 1)}), refused);
  cluster.submit(UnregisterBrokerRequest{NodeId(1)});

  cluster.config.quorum.voters = {{cluster.config.node_id, {}}, {NodeId(8), {}}};
  EXPECT_EQ(cluster.update({up(version, 22)}), refused);
  cluster.add_controller(8, old.features);
  EXPECT_EQ(cluster.update({up(version, 22)}), refused);
  cluster.add_controller(8);
  EXPECT_EQ(cluster.update({up(version, 22)}), ok);
}

TEST(UpdateFeatures, EnablingElrLeavesOneMinimumForTheCluster) {
  ClusterAtLevel cluster(22);
  const std::string key = "min.insync.replicas";
  const std::string self = fmt::to_string(cluster.config.node_id.value);
  cluster.config.properties.set(key, "2");
  cluster.append({ConfigRecord{4, self, key, "3"}});
  EXPECT_EQ(cluster.update({up(elr, 1)}), refused);
  EXPECT_EQ(cluster.update({up(elr, 1), up(version, 23)}), ok);
  EXPECT_EQ(cluster.written,
            (std::vector<MetadataRecord>{
                ConfigRecord{4, "", key, "2"}, ConfigRecord{4, self, key, std::nullopt},
                FeatureLevelRecord{version, 23}, FeatureLevelRecord{elr, 1}}));
  EXPECT_EQ(cluster.update({up(elr, 1)}), ok);
  EXPECT_EQ(cluster.written.size(), 1);
}

TEST(UpdateFeatures, KraftVersionIsOnlyChecked) {
  ClusterAtLevel cluster(33);
  EXPECT_EQ(cluster.update({up("kraft.version", 1)}), ok);
  EXPECT_TRUE(cluster.written.empty());
  cluster.kraft_version = 1;
  EXPECT_EQ(cluster.update({down("kraft.version", 0)}), refused);
  EXPECT_EQ(cluster.update({down("kraft.version", 1)}), ok);
}

// The fixture fails if a record holds more than the metadata.version in force can carry.
TEST(UpdateFeatures, DecisionsFitEveryLevelOfARollingUpgrade) {
  ClusterAtLevel cluster(7);
  cluster.add_brokers({1, 2, 3});
  cluster.add_topic("old", {nodes({1, 2})});
  for (std::int16_t level = 7; level <= level_of(MetadataVersion::latest); ++level) {
    SCOPED_TRACE(level);
    ASSERT_EQ(cluster.update({up(version, level)}), ok);
    EXPECT_EQ(cluster.update({up(elr, 1)}), level >= 23 ? ok : refused);
    cluster.add_controller(8);
    EXPECT_EQ(cluster.image().controllers.size(), level >= 15 ? 1 : 0);

    CreateTopicsRequest create;
    create.topics.push_back({fmt::format("t{}", level), 2, 2});
    EXPECT_EQ(cluster.submit(create).topics.at(0).error_code, ok);
    cluster.submit(AlterPartitionReassignmentsRequest{.topics = {{"old", {{0, nodes({3, 2})}}}}});

    const int id = 1 + level % 3;
    cluster.fence(id);
    cluster.now += 1min;
    BrokerRegistrationRequest registration = cluster.registration(id);
    registration.log_dirs.push_back(ClusterAtLevel::directory(id, 1));
    ASSERT_EQ(cluster.submit(registration).error_code, ok);
    BrokerHeartbeatRequest heartbeat = cluster.heartbeat(id);
    heartbeat.cordoned_log_dirs = {{ClusterAtLevel::directory(id, 1)}};
    heartbeat.offline_log_dirs = {ClusterAtLevel::directory(id, 1)};
    EXPECT_FALSE(cluster.submit(heartbeat).is_fenced);
    EXPECT_EQ(cluster.broker(id).log_dirs.size(), level >= 17 ? 1 : 0);
    EXPECT_EQ(cluster.broker(id).cordoned_log_dirs.has_value(), level >= 30);

    cluster.submit(AlterPartitionReassignmentsRequest{.topics = {{"old", {{0, nodes({1, 2})}}}}});
    cluster.submit(IncrementalAlterConfigsRequest{
        .resources = {{2, "old", {{"min.insync.replicas", 0, fmt::to_string(1 + level % 2)}}}}});
    EXPECT_EQ(cluster.written.size(), level >= 23 ? 2 : 1);
  }
}

TEST(UnregisterController, ForgetsAnotherController) {
  ClusterAtLevel cluster(32);
  cluster.add_controller(8);
  EXPECT_EQ(cluster.unregister_controller(cluster.config.node_id.value),
            ErrorCode::invalid_request);
  EXPECT_EQ(cluster.unregister_controller(8), ErrorCode::unsupported_version);
  cluster.update({up(version, 33)});
  EXPECT_EQ(cluster.unregister_controller(8), ok);
  EXPECT_EQ(cluster.unregister_controller(8), ErrorCode::controller_id_not_registered);
}

}  // namespace
}  // namespace keelson::controller
