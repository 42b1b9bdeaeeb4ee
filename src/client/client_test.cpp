#include <thread>

#include <gtest/gtest.h>

#include "base/version.h"
#include "client/admin.h"
#include "client/connection.h"
#include "net/listener.h"
#include "net/testing/loop_fixture.h"

namespace keelson::client {
namespace {

// A controller that knows three APIs, and misbehaves on request.
class FakeController {
 public:
  enum class Mood { answers, holds, hangs_up, hangs_up_on_greeting, babbles };

  explicit FakeController(net::EventLoop& loop) : loop_(loop) { start(); }

  void start() {
    listener_ = net::listen(loop_, address, {}, [this](const net::Channel&) {
                  ++connections;
                  return [this](const Bytes& frame, net::Responder responder) {
                    serve(frame, std::move(responder));
                  };
                }).value();
    address.port = listener_->port();
  }
  void crash() { listener_.reset(); }

  Address address{"127.0.0.1", 0};
  Mood mood = Mood::answers;
  Version newest_greeting = 5;
  DescribeClusterResponse cluster{.cluster_id = "fake"};
  int refusals_as_follower = 0;

  int connections = 0;
  std::vector<Version> versions_seen;
  std::vector<net::Responder> held;

 private:
  void serve(const Bytes& frame, net::Responder responder) {
    Reader in(frame);
    const RequestHeader header = read_request_header(in).value();
    versions_seen.push_back(header.api_version);
    const auto reply = [&](const auto& response, Version version) {
      responder.send(encode_response(response, version, header.correlation_id));
    };

    if (header.api_key == ApiVersionsRequest::schema.id) {
      if (mood == Mood::hangs_up_on_greeting) return;
      ApiVersionsResponse response{.api_keys = {{18, 0, newest_greeting}, {55, 0, 2}, {60, 0, 1}}};
      if (header.api_version > newest_greeting) {
        response.error_code = ErrorCode::unsupported_version;
        return reply(response, 0);
      }
      EXPECT_EQ(read_request<ApiVersionsRequest>(in, header)->client_software_name, software_name);
      return reply(response, header.api_version);
    }
    if (mood == Mood::holds) return held.push_back(std::move(responder));
    if (mood == Mood::hangs_up) return;
    if (mood == Mood::babbles) return responder.send(Bytes{1, 2, 3});
    if (header.api_key == DescribeClusterRequest::schema.id)
      return reply(cluster, header.api_version);

    DescribeQuorumResponse quorum{
        .topics = {{.partitions = {{.leader_id = NodeId(address.port)}}}}};
    if (refusals_as_follower-- > 0) {
      quorum.topics[0].partitions[0].error_code = ErrorCode::not_leader_or_follower;
    }
    reply(quorum, header.api_version);
  }

  net::EventLoop& loop_;
  std::unique_ptr<net::Listener> listener_;
};
using Mood = FakeController::Mood;

class ConnectionTest : public net::testing::LoopTest {
 protected:
  using Outcome = std::optional<LinkFault>;
  static constexpr Outcome answered = std::nullopt;

  void call(CallOptions options = {}) {
    const std::size_t before = outcomes.size();
    connection->call(DescribeClusterRequest{}, std::move(options), [this](const auto& result) {
      outcomes.push_back(result ? answered : result.error().fault);
    });
    EXPECT_EQ(outcomes.size(), before) << "the callback ran inside call()";
  }

  void expect(const std::vector<Outcome>& expected) {
    run_until([&] { return outcomes.size() >= expected.size(); });
    EXPECT_EQ(std::exchange(outcomes, {}), expected);
  }

  FakeController peer{loop};
  std::optional<Connection> connection{std::in_place, loop, peer.address, "test"};
  std::vector<Outcome> outcomes;
};

TEST_F(ConnectionTest, StepsDownForAnOlderPeerAndUsesTheHighestSharedVersion) {
  peer.newest_greeting = 3;
  int progress = 0;
  call({.on_progress = [&] { ++progress; }});
  call();
  expect({answered, answered});
  EXPECT_EQ(peer.versions_seen, (std::vector<Version>{5, 3, 1, 1}));
  EXPECT_EQ(peer.connections, 1);
  EXPECT_EQ(progress, 1);
  EXPECT_EQ(connection->peer_versions()->api_keys.size(), 3);
}

TEST_F(ConnectionTest, AnUnsupportedCallLeavesTheConnectionOpen) {
  for (int round = 0; round < 2; ++round) {
    call({.min_version = 2});
    call();
    expect({LinkFault::unsupported, answered});
  }
  EXPECT_EQ(peer.connections, 1);
}

TEST_F(ConnectionTest, ACrashIsSeenAsClosedAndThenRefused) {
  peer.mood = Mood::holds;
  call();
  call();
  run_until([&] { return !peer.held.empty(); });
  peer.crash();
  expect({LinkFault::closed, LinkFault::refused});

  peer.mood = Mood::answers;
  peer.start();
  call();
  expect({answered});
}

TEST_F(ConnectionTest, TellsTheWaysOfFailingApart) {
  for (const auto& [mood, fault] : {std::pair{Mood::hangs_up_on_greeting, LinkFault::refused},
                                    {Mood::hangs_up, LinkFault::closed},
                                    {Mood::babbles, LinkFault::garbled}}) {
    peer.mood = mood;
    call();
    expect({fault});
    EXPECT_FALSE(connection->peer_versions());
  }
}

TEST_F(ConnectionTest, ATimeoutClosesTheConnectionOnlyIfTheCallWasAtTheFront) {
  peer.mood = Mood::holds;
  call();
  run_until([&] { return !peer.held.empty(); });
  call({.timeout = 1ms});
  expect({LinkFault::timed_out});
  EXPECT_TRUE(connection->peer_versions());

  peer.held.clear();
  expect({LinkFault::closed});
  connection->connect();
  run_until([&] { return connection->peer_versions().has_value(); });
  call({.timeout = 5ms});
  expect({LinkFault::timed_out});
  EXPECT_FALSE(connection->peer_versions());
}

TEST_F(ConnectionTest, ACallbackMayDestroyTheConnection) {
  const auto destroy = [&](const auto&...) { connection.reset(); };
  for (const int way : {0, 1, 2}) {
    connection.emplace(loop, peer.address, "test");
    if (way == 2) peer.crash();
    connection->call(DescribeClusterRequest{}, {.on_progress = way == 1 ? Task(destroy) : nullptr},
                     destroy);
    call();
    run_until([&] { return !connection; });
    run_for(2ms);
    EXPECT_TRUE(outcomes.empty());
  }
}

TEST_F(ConnectionTest, KeepOpenRedialsWithNoCallToPromptIt) {
  connection.emplace(loop, peer.address, "test", ConnectionOptions{.keep_open = true});
  run_until([&] { return connection->peer_versions().has_value(); });
  peer.crash();
  run_until([&] { return !connection->peer_versions(); });
  run_for(30ms);
  peer.start();
  run_until([&] { return connection->peer_versions().has_value(); });
  EXPECT_EQ(peer.connections, 2);
}

class AdminTest : public net::testing::LoopTest {
 protected:
  // The port of the controller that answers.
  Result<int> find_leader(std::vector<Address> addresses, Duration patience = 30s) {
    Result<DescribeQuorumResponse> quorum;
    const std::jthread command([&] {
      quorum = Admin({.addresses = addresses}, patience).call(DescribeQuorumRequest{});
      loop.stop();
    });
    loop.run();
    return TRY(quorum).topics[0].partitions[0].leader_id.value;
  }

  FakeController leader{loop};
  FakeController follower{loop};
  FakeController dead{loop};

  void SetUp() override {
    follower.refusals_as_follower = 1'000'000;
    dead.crash();
  }
};

TEST_F(AdminTest, FollowsDescribeClusterToTheActiveController) {
  follower.cluster.controller_id = NodeId(1);
  follower.cluster.brokers = {{NodeId(1), leader.address.host, leader.address.port}};
  EXPECT_EQ(find_leader({dead.address, follower.address}), leader.address.port);
}

TEST_F(AdminTest, AsksEachAddressUntilOneLeads) {
  leader.refusals_as_follower = 2;
  EXPECT_EQ(find_leader({follower.address, dead.address, leader.address}), leader.address.port);
}

TEST_F(AdminTest, GivesUpWithTheMostTellingCause) {
  const std::string message = find_leader({follower.address, dead.address}, 1ms).error().message;
  EXPECT_NE(message.find("majority"), std::string::npos) << message;
}

TEST_F(AdminTest, DoesNotWaitOnTheWrongKindOfNode) {
  leader.cluster.error_code = ErrorCode::mismatched_endpoint_type;
  const std::string message = find_leader({leader.address}).error().message;
  EXPECT_NE(message.find("--bootstrap-server"), std::string::npos) << message;
  EXPECT_EQ(leader.connections, 1);
}

}  // namespace
}  // namespace keelson::client
