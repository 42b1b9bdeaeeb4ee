// Activation, registration, heartbeats and what else a broker asks for itself.

#include <gtest/gtest.h>

#include "controller/activation.h"
#include "controller/fencing.h"
#include "controller/periodic_tasks.h"
#include "controller/producer_ids.h"
#include "controller/testing/test_controller.h"
#include "protocol/features.h"

namespace keelson::controller {
namespace {

using testing::nodes;
using testing::TestController;

template <class Record>
bool is(const MetadataRecord& record) {
  return std::holds_alternative<Record>(record);
}

class Brokers : public ::testing::Test, public TestController {
 protected:
  Brokers() {
    add_brokers({1, 2, 3});
    add_topic("t", {nodes({1, 2, 3}), nodes({2, 1, 3})});
  }

  BrokerHeartbeatResponse ask_to_stop(int id) {
    BrokerHeartbeatRequest request = heartbeat(id);
    request.want_shut_down = true;
    return submit(request);
  }

  void fail_over() { append(activate(context(), {}, false)); }
};

TEST(Activation, BootstrapsInATransactionWithTheElrDefault) {
  config::NodeConfig config;
  config.properties.set("min.insync.replicas", "2");
  const TestController controller(MetadataVersion::latest, config);
  EXPECT_TRUE(is<BeginTransactionRecord>(controller.written.front()));
  EXPECT_EQ(controller.written.end()[-2],
            MetadataRecord(ConfigRecord{4, "", "min.insync.replicas", "2"}));
  EXPECT_TRUE(is<EndTransactionRecord>(controller.written.back()));
  EXPECT_TRUE(controller.image().elr_enabled());
}

TEST(Activation, OldVersionsHaveNoMarkers) {
  EXPECT_EQ(TestController(MetadataVersion{12}).written,
            std::vector<MetadataRecord>{(FeatureLevelRecord{"metadata.version", 12})});
}

TEST(Activation, AbortsAHalfWrittenBootstrapAndThenWritesNothing) {
  TestController controller;
  controller.timeline = {};
  const metadata::Image empty;
  const Context now = controller.context();
  const Context stable{
      empty,          now.config,   "", 0,     {},         {},         {},
      now.random,     now.sessions, 0,  false, now.caller, now.access, now.mutation_quotas,
      now.on_progress};
  controller.append({BeginTransactionRecord{}, FeatureLevelRecord{"metadata.version", 20},
                     FeatureLevelRecord{"group.version", 1}});
  controller.append(activate(stable, {}, true));
  EXPECT_TRUE(controller.timeline.stable() ==
              metadata::Image{.features = {MetadataVersion::latest}});
  EXPECT_TRUE(activate(controller.context(), {}, false).empty());
}

TEST_F(Brokers, BadRegistrationsAreRefused) {
  const auto expect = [&](ErrorCode code, auto spoil) {
    BrokerRegistrationRequest request = registration(4);
    spoil(request);
    EXPECT_EQ(submit(request).error_code, code);
    EXPECT_TRUE(written.empty());
  };
  using enum ErrorCode;
  expect(inconsistent_cluster_id, [](auto& r) { r.cluster_id = "other"; });
  expect(duplicate_broker_registration, [](auto& r) { r.broker_id = NodeId(1); });
  expect(broker_id_not_registered, [](auto& r) { r.is_migrating_zk_broker = true; });
  expect(invalid_registration, [](auto& r) { r.broker_id = NodeId(-1); });
  expect(invalid_registration, [](auto& r) { r.log_dirs.clear(); });
  expect(invalid_registration, [](auto& r) { r.log_dirs = {Uuid{0, 99}}; });
  expect(invalid_registration, [](auto& r) { r.log_dirs.push_back(directory(4)); });
  expect(invalid_registration, [](auto& r) { r.log_dirs.push_back(directory(1)); });
  expect(invalid_registration, [](auto& r) { r.listeners[0].name = ""; });
  expect(invalid_registration, [](auto& r) { r.listeners[0].host = ""; });
  expect(invalid_registration, [](auto& r) { r.listeners[0].port = 0; });
  expect(invalid_registration, [](auto& r) { r.listeners[0].security_protocol = 9; });
  expect(invalid_registration,
         [](auto& r) { r.listeners.assign(99, {"A", std::string(20000, 'h'), 1}); });
  expect(invalid_registration, [](auto& r) { r.features.erase(r.features.begin()); });
  expect(unsupported_version, [](auto& r) { r.features[0].max_supported_version = 30; });
  expect(unsupported_version, [](auto& r) { r.features.push_back({"unknown.version", 1, 2}); });
  expect(unsupported_version, [](auto& r) { r.features.pop_back(); });
  kraft_version = 1;
  expect(unsupported_version, [](auto& r) { r.features[1].max_supported_version = 0; });
}

TEST_F(Brokers, StaysFencedUntilItHasReadItsOwnRegistration) {
  now += 10s;
  const Offset first = next_offset;
  EXPECT_EQ(submit(registration(1)).broker_epoch, BrokerEpoch(first.value));
  ASSERT_EQ(written.size(), 3);
  EXPECT_EQ(partition("t").isr, nodes({2, 3}));

  BrokerHeartbeatRequest request = heartbeat(1);
  request.current_metadata_offset = first + 1;
  EXPECT_EQ(submit(request), BrokerHeartbeatResponse());
  request.current_metadata_offset = first + 2;
  request.want_fence = true;
  EXPECT_EQ(submit(request), BrokerHeartbeatResponse{.is_caught_up = true});
  EXPECT_TRUE(broker(1).fenced);
  request.want_fence = false;
  EXPECT_FALSE(submit(request).is_fenced);
  EXPECT_FALSE(broker(1).fenced);
}

TEST_F(Brokers, ARepeatedRegistrationChangesNothing) {
  const metadata::Image before = image();
  BrokerRegistrationRequest request = registration(1);
  request.incarnation_id = broker(1).incarnation_id;
  EXPECT_EQ(submit(request).broker_epoch, before.brokers.find(NodeId(1))->broker_epoch);
  EXPECT_EQ(written.size(), 1);
  EXPECT_TRUE(image() == before);
}

TEST_F(Brokers, RegisteringStartsNoSession) {
  register_broker(4);
  EXPECT_EQ(submit(registration(4)).error_code, ErrorCode::none);
}

TEST_F(Brokers, AStaleHeartbeatIsRefusedAndKeepsNobodyAlive) {
  BrokerHeartbeatRequest request = heartbeat(1);
  request.broker_epoch = request.broker_epoch + 1;
  now += 9s;
  EXPECT_EQ(submit(request).error_code, ErrorCode::stale_broker_epoch);
  now += 1ms;
  commit(fence_stale_broker(context()));
  EXPECT_TRUE(broker(1).fenced);
}

TEST_F(Brokers, SilentBrokersAreFencedOneAtATime) {
  now += 9s;
  unfence(3);
  EXPECT_EQ(commit(fence_stale_broker(context())), MoreWork::no);
  now += 1ms;
  EXPECT_EQ(commit(fence_stale_broker(context())), MoreWork::yes);
  EXPECT_TRUE(is<BrokerRegistrationChangeRecord>(written.back()));
  EXPECT_EQ(partition("t").leader, NodeId(2));
  EXPECT_EQ(commit(fence_stale_broker(context())), MoreWork::yes);
  EXPECT_EQ(commit(fence_stale_broker(context())), MoreWork::no);
  EXPECT_EQ(partition("t").isr, nodes({3}));
  unfence(1);
}

TEST_F(Brokers, FencingAndUnfencingShowProgressAtEachTopic) {
  for (int i = 0; i < 50; ++i) add_topic(fmt::format("topic-{}", i), {nodes({1, 2})});
  int signs_of_life = 0;
  on_progress = [&] { ++signs_of_life; };
  fence(1);
  EXPECT_GT(std::exchange(signs_of_life, 0), 50);
  unfence(1);
  EXPECT_GT(signs_of_life, 50);
}

TEST_F(Brokers, AFailoverGivesOnlyUnfencedBrokersAFullSession) {
  fence(3);
  now += 8s;
  fail_over();
  EXPECT_EQ(submit(registration(3)).error_code, ErrorCode::none);
  now += 8s;
  EXPECT_EQ(commit(fence_stale_broker(context())), MoreWork::no);
  EXPECT_EQ(submit(registration(1)).error_code, ErrorCode::duplicate_broker_registration);
}

TEST_F(Brokers, ControlledShutdownWaitsUntilTheOthersKnow) {
  EXPECT_FALSE(ask_to_stop(1).should_shut_down);
  EXPECT_TRUE(is<BrokerRegistrationChangeRecord>(written.front()));
  EXPECT_TRUE(broker(1).in_controlled_shutdown);
  EXPECT_EQ(partition("t", 0).leader, NodeId(2));
  EXPECT_EQ(partition("t", 1).isr, nodes({2, 3}));

  submit(heartbeat(2));
  BrokerHeartbeatRequest behind = heartbeat(3);
  behind.current_metadata_offset = next_offset - 2;
  submit(behind);
  EXPECT_FALSE(ask_to_stop(1).should_shut_down);
  submit(heartbeat(3));
  EXPECT_TRUE(ask_to_stop(1).should_shut_down);
  EXPECT_TRUE(broker(1).fenced);
  EXPECT_TRUE(ask_to_stop(1).should_shut_down);
}

TEST_F(Brokers, ControlledShutdownWaitsForABrokerThatHasJustBeenUnfenced) {
  fence(3);
  EXPECT_FALSE(ask_to_stop(1).should_shut_down);
  submit(heartbeat(2));
  unfence(3);
  EXPECT_FALSE(ask_to_stop(1).should_shut_down);
  submit(heartbeat(3));
  EXPECT_TRUE(ask_to_stop(1).should_shut_down);
}

TEST_F(Brokers, ABrokerThatLeadsNothingMayStopAtOnce) {
  EXPECT_TRUE(ask_to_stop(3).should_shut_down);
  EXPECT_EQ(partition("t").isr, nodes({1, 2}));
  EXPECT_FALSE(ask_to_stop(1).should_shut_down);
  fail_over();
  EXPECT_TRUE(ask_to_stop(1).should_shut_down);
}

TEST_F(Brokers, AShutdownWhoseRecordsWereDroppedStartsOver) {
  BrokerHeartbeatRequest request = heartbeat(1);
  request.want_shut_down = true;
  append({decide(context(), request).records.front()});
  EXPECT_FALSE(submit(request).should_shut_down);
  EXPECT_EQ(partition("t").leader, NodeId(2));
}

TEST_F(Brokers, UnregisteringLeavesTheReplicaLists) {
  const UnregisterBrokerRequest request{NodeId(1)};
  const BrokerHeartbeatRequest late = heartbeat(1);
  EXPECT_EQ(submit(request).error_code, ErrorCode::none);
  EXPECT_EQ(partition("t").replicas, nodes({1, 2, 3}));
  EXPECT_EQ(partition("t").isr, nodes({2, 3}));
  EXPECT_EQ(submit(request).error_code, ErrorCode::broker_id_not_registered);
  EXPECT_EQ(submit(late).error_code, ErrorCode::stale_broker_epoch);
}

TEST_F(Brokers, ProducerIdBlocksFollowOneAnother) {
  fence(1);
  const AllocateProducerIdsRequest request{NodeId(1), broker(1).broker_epoch};
  EXPECT_EQ(submit(request), (AllocateProducerIdsResponse{.producer_id_len = 1000}));
  EXPECT_EQ(submit(request).producer_id_start, 1000);
  EXPECT_EQ(submit(AllocateProducerIdsRequest{NodeId(1)}).error_code,
            ErrorCode::stale_broker_epoch);
  append({ProducerIdsRecord{.next_producer_id = std::numeric_limits<std::int64_t>::max() - 999}});
  EXPECT_EQ(submit(request).error_code, ErrorCode::unknown_server_error);
}

TEST(Controllers, RegisterOnceTheVersionAllows) {
  ControllerRegistrationRequest request{
      NodeId(9), {5, 5}, true, {{"C", "host", 9093}}, supported_features()};
  EXPECT_EQ(TestController(MetadataVersion{14}).submit(request).error_code,
            ErrorCode::unsupported_version);
  TestController controller(MetadataVersion{15});
  EXPECT_EQ(controller.submit(request).error_code, ErrorCode::none);
  EXPECT_EQ(
      *controller.image().controllers.find(NodeId(9)),
      (RegisterControllerRecord{NodeId(9), {5, 5}, false, request.listeners, request.features}));
  request.listeners[0].name = "";
  EXPECT_EQ(controller.submit(request).error_code, ErrorCode::invalid_registration);
}

TEST(PeriodicTasks, FollowTheSettings) {
  const auto periods = [](const config::NodeConfig& config) {
    std::vector<Duration> found;
    for (const PeriodicTask& task : periodic_tasks(config)) found.push_back(task.period);
    return found;
  };
  EXPECT_EQ(periods({}), (std::vector<Duration>{1125ms, 5min, 300s, 500ms}));
  EXPECT_EQ(periods({.controller = {.max_idle_interval = 0s, .auto_leader_rebalance = false}}),
            (std::vector<Duration>{1125ms, 5min}));
  TestController controller;
  controller.commit(periodic_tasks({}).back().run(controller.context()));
  EXPECT_EQ(controller.written, std::vector<MetadataRecord>{NoOpRecord{}});
}

}  // namespace
}  // namespace keelson::controller
