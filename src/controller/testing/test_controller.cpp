#include "controller/testing/test_controller.h"

#include <gtest/gtest.h>

#include "base/invariant.h"
#include "base/log.h"
#include "controller/activation.h"
#include "protocol/features.h"
#include "protocol/writer.h"

namespace keelson::controller::testing {

NodeIds nodes(std::initializer_list<int> ids) {
  NodeIds list;
  for (const int id : ids) list.emplace_back(id);
  return list;
}

TestController::TestController(MetadataVersion version, config::NodeConfig node_config)
    : config(std::move(node_config)) {
  log::set_level(log::Level::error);
  std::vector<MetadataRecord> bootstrap{
      FeatureLevelRecord{std::string(feature::metadata_version), level_of(version)}};
  for (const FeatureRange& known : supported_features()) {
    const std::int16_t level = default_feature_level(known.name, version);
    if (level > 0 && known.name != feature::kraft_version) {
      bootstrap.emplace_back(FeatureLevelRecord{known.name, level});
    }
  }
  append(activate(context(), bootstrap, /*transaction_open=*/false));
}

Context TestController::context(Version api_version) {
  return {image(),
          config,
          cluster_id,
          kraft_version,
          next_offset,
          now,
          Timestamp(),
          random,
          sessions,
          api_version,
          forwarded,
          caller,
          {config.authorizer, image().acl_index, caller},
          mutation_quotas,
          on_progress};
}

void TestController::append(std::vector<MetadataRecord> records) {
  written = std::move(records);
  for (const MetadataRecord& record : written) {
    Writer out;
    write_metadata_record(out, record,
                          image().metadata_version().value_or(MetadataVersion::oldest));
    const Result<VersionedRecord> decoded =
        decode_metadata_record({.offset = next_offset, .value = out.view()});
    ASSERT_TRUE(decoded) << decoded.error().message;

    // The leader replays what it decided and everyone else what they decode. They must agree.
    metadata::Timeline standby = timeline;
    const Result<> replayed = timeline.apply(record, next_offset);
    ASSERT_TRUE(replayed) << replayed.error().message;
    ASSERT_TRUE(standby.apply(decoded->record, next_offset));
    ASSERT_TRUE(decoded->record == record || standby == timeline)
        << "the metadata.version cannot hold this " << schema_of(record).name;
    next_offset = next_offset + 1;
  }
}

BrokerRegistrationRequest TestController::registration(int id) {
  return {.broker_id = NodeId(id),
          .cluster_id = cluster_id,
          .incarnation_id = Uuid::random(random),
          .listeners = {{"PLAINTEXT", "localhost", 9092}},
          .features = supported_features(),
          .rack = std::nullopt,
          .log_dirs = {directory(id)}};
}

BrokerHeartbeatRequest TestController::heartbeat(int id) const {
  return {.broker_id = NodeId(id),
          .broker_epoch = broker(id).broker_epoch,
          .current_metadata_offset = next_offset - 1};
}

void TestController::register_broker(int id, std::optional<std::string> rack) {
  BrokerRegistrationRequest request = registration(id);
  request.rack = std::move(rack);
  EXPECT_EQ(submit(request).error_code, ErrorCode::none);
}

void TestController::unfence(int id) { EXPECT_FALSE(submit(heartbeat(id)).is_fenced); }

void TestController::fence(int id) {
  BrokerHeartbeatRequest request = heartbeat(id);
  request.want_fence = true;
  submit(request);
  EXPECT_TRUE(broker(id).fenced);
}

void TestController::add_broker(int id, std::optional<std::string> rack) {
  register_broker(id, std::move(rack));
  unfence(id);
}

void TestController::add_brokers(std::initializer_list<int> ids) {
  for (const int id : ids) add_broker(id);
}

Uuid TestController::add_topic(const std::string& name, const std::vector<NodeIds>& partitions) {
  const Uuid id = Uuid::random(random);
  std::vector<MetadataRecord> records{TopicRecord{name, id}};
  for (std::int32_t index = 0; const NodeIds& replicas : partitions) {
    PartitionRecord record{.partition_id = index++,
                           .topic_id = id,
                           .replicas = replicas,
                           .isr = replicas,
                           .leader = replicas.front(),
                           .leader_epoch = Epoch(0),
                           .partition_epoch = 0};
    for (const NodeId replica : replicas) {
      record.directories.push_back(image().directory_for_new_replica(replica));
    }
    records.emplace_back(std::move(record));
  }
  append(std::move(records));
  return id;
}

void TestController::set_topic_config(const std::string& topic, const std::string& key,
                                      const std::string& value) {
  append({ConfigRecord{static_cast<std::int8_t>(metadata::ConfigResourceType::topic), topic, key,
                       value}});
}

const metadata::Broker& TestController::broker(int id) const {
  const metadata::Broker* found = image().brokers.find(NodeId(id));
  INVARIANT(found != nullptr, "there is no broker {}", id);
  return *found;
}

metadata::Partition TestController::partition(std::string_view topic, int index) const {
  const metadata::Topic* found = image().topics.find(topic);
  INVARIANT(found != nullptr, "there is no topic {}", topic);
  return found->partitions.find(index).value();
}

}  // namespace keelson::controller::testing
