#include "base/log.h"
#include "protocol/features.h"
#include "sim/model_broker.h"
#include "sim/scenario.h"

namespace keelson::sim {
namespace {

class Fencing : public Scenario {
 protected:
  void begin_with_brokers(const sim::Setup& setup = {}) {
    begin(setup);
    for (const int id : {101, 102, 103}) brokers.emplace_back(*cluster, NodeId(id), Instant());
    cluster->run_for(5s);
  }

  bool serves(const ModelBroker& broker) {
    return cluster->ledger().image().is_active(broker.id());
  }

  // In milliseconds, up to 10,000.
  std::int64_t time_until(auto done) {
    const Instant start = world.scheduler.now();
    cluster->run_until(done, 10s);
    return to_millis(world.scheduler.now() - start);
  }
  std::int64_t time_fencing(const ModelBroker& broker) {
    return time_until([&] { return !serves(broker); });
  }
  bool keeps_serving(const ModelBroker& broker, Duration span = 10s) {
    return !cluster->run_until([&] { return !serves(broker); }, span);
  }
  // The session began with the last heartbeat, up to 500 ms ago.
  void expect_fencing_when_the_session_ends(const ModelBroker& broker) {
    const std::int64_t millis = time_fencing(broker);
    EXPECT_GE(millis, to_millis(broker_session_timeout - 500ms));
    EXPECT_LE(millis, to_millis(broker_session_timeout + 500ms));
  }

  std::deque<ModelBroker> brokers;
};

TEST_F(Fencing, FollowsACrashAtOnceAndSoDoesReadmission) {
  begin_with_brokers();
  for (int round = 0; round < 20; ++round) {
    ModelBroker& broker = brokers.at(round % 3);
    broker.end(ModelBroker::End::crashes, 100ms);
    EXPECT_LE(time_fencing(broker), 10) << "round " << round;
    EXPECT_LE(time_until([&] { return serves(broker); }), 700) << "round " << round;
    cluster->run_for(1s);
  }
}

TEST_F(Fencing, FollowsACrashThatTookTheLeaderToo) {
  begin_with_brokers();
  cluster->run_for(10min);  // What a standby knows of the listener must have been kept fresh.
  leader().kill();
  brokers[0].end(ModelBroker::End::crashes, 1h);
  EXPECT_LE(time_fencing(brokers[0]), 30);
  EXPECT_TRUE(keeps_serving(brokers[1]));
}

TEST_F(Fencing, ByANewLeaderStatesNoTimeSinceAHeartbeatThatItNeverGot) {
  begin_with_brokers({.disk_time_max = 10ms});
  const auto lines = std::make_shared<std::string>();
  log::redirect([lines](log::Level /*level*/, std::string_view line) { *lines += line; });
  leader().kill();
  brokers[0].end(ModelBroker::End::crashes, 1h);
  time_fencing(brokers[0]);
  EXPECT_NE(lines->find("Fencing broker 101"), std::string::npos);
  EXPECT_EQ(lines->find("after its last heartbeat"), std::string::npos) << *lines;
}

TEST_F(Fencing, LongAgoKeepsNoNewDiskWaitingAfterEveryControllerHasRestarted) {
  begin_with_brokers();
  brokers[0].end(ModelBroker::End::crashes, 1h);
  cluster->run_for(2 * broker_session_timeout);
  for (Machine& machine : cluster->machines()) machine.kill();
  cluster->start_all();
  cluster->run_until([&] { return cluster->leader() != nullptr; }, 10s);
  const BrokerRegistrationRequest request{.broker_id = brokers[0].id(),
                                          .cluster_id = cluster_id,
                                          .incarnation_id = Uuid{77, 1},
                                          .features = supported_features(),
                                          .log_dirs = {Uuid{77, 2}}};
  Client& successor = probes.emplace_back(*cluster, NodeId(2000), "successor");
  const ErrorCode answer = await<ErrorCode>([&](auto done) {
    successor.to(leader().id()).call(request, [done](auto response) {
      done(response.value().error_code);
    });
  });
  EXPECT_EQ(answer, ErrorCode::none);
}

TEST_F(Fencing, WaitsForTheSessionOfABrokerThatHangs) {
  begin_with_brokers();
  brokers[0].end(ModelBroker::End::hangs, 1h);
  brokers[0].hang_up();
  expect_fencing_when_the_session_ends(brokers[0]);
}

TEST_F(Fencing, WaitsForTheSessionWhenTurnedOff) {
  begin_with_brokers({.fast_fencing = false});
  brokers[0].end(ModelBroker::End::crashes, 1h);
  expect_fencing_when_the_session_ends(brokers[0]);
}

TEST_F(Fencing, WaitsForTheSessionWhenProbesTimeOut) {
  begin_with_brokers();
  brokers[0].end(ModelBroker::End::hangs, 1h);
  brokers[0].hang_up();
  world.network.block(leader().id(), brokers[0].id());
  expect_fencing_when_the_session_ends(brokers[0]);
}

TEST_F(Fencing, ByMistakeLastsUntilTheNextHeartbeat) {
  begin_with_brokers();
  const BrokerEpoch epoch = cluster->ledger().image().brokers.find(NodeId(101))->broker_epoch;
  world.network.close(brokers[0].id());
  brokers[0].hang_up();
  EXPECT_LE(time_fencing(brokers[0]), 10);
  EXPECT_LE(time_until([&] { return serves(brokers[0]); }), 510);
  EXPECT_EQ(cluster->ledger().image().brokers.find(NodeId(101))->broker_epoch, epoch);
}

TEST_F(Fencing, IgnoresAListenerThatOnlyAnEarlierProcessOpened) {
  begin_with_brokers();
  brokers[0].end(ModelBroker::End::crashes, 100ms);
  time_fencing(brokers[0]);
  time_until([&] { return serves(brokers[0]); });
  brokers[0].hang_up();
  EXPECT_TRUE(keeps_serving(brokers[0]));
}

TEST_F(Fencing, IgnoresAListenerThatHasLongRefusedUs) {
  begin_with_brokers();
  world.network.close(brokers[0].id());
  EXPECT_TRUE(keeps_serving(brokers[0], 65s));
  brokers[0].hang_up();
  EXPECT_TRUE(keeps_serving(brokers[0]));
  leader().kill();
  EXPECT_TRUE(keeps_serving(brokers[0]));
}

}  // namespace
}  // namespace keelson::sim
