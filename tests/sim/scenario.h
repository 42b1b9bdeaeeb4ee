#pragma once

#include <cstdlib>
#include <deque>
#include <memory>
#include <optional>

#include <gtest/gtest.h>

#include "base/invariant.h"
#include "raft/wire.h"
#include "sim/admin.h"

namespace keelson::sim {

// A scripted story on a simulated cluster, under the same checks as a seeded run. Set ALOUD in the
// environment to hear it.
class Scenario : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(world.story.violation().value_or(""), ""); }

  // Starts the cluster, and lets it elect a leader and go quiet.
  void begin(const sim::Setup& setup = {}) {
    cluster.emplace(world, setup);
    admin.emplace(*cluster, 1);
    cluster->run_for(5s);
  }

  Machine& leader() {
    INVARIANT(cluster->leader() != nullptr, "the scenario needs a leader");
    return *cluster->leader();
  }
  Epoch epoch() { return leader().node()->quorum().epoch(); }
  Machine& follower(int nth = 1) {
    return (*cluster)[NodeId(((leader().id().value - 1 + nth) % cluster->setup().voters) + 1)];
  }

  // Runs until the callback that `start` is given has been called, and returns what it got.
  template <class Value>
  Value await(auto start) {
    const auto got = std::make_shared<std::optional<Value>>();
    start([got](Value value) { *got = std::move(value); });
    cluster->run_until([&] { return got->has_value(); }, 10s);
    return got->value();
  }

  bool write(const Machine& to) {
    return await<bool>([&](auto done) { admin->set_quota(to.id(), done); });
  }

  // On a new connection.
  raft::Reply ask(const Machine& to, const auto& request) {
    Client& probe = probes.emplace_back(*cluster, NodeId(2000), "probe");
    return await<raft::Reply>([&](auto done) {
      probe.to(to.id()).call(raft::render(request, cluster_id), [done](auto response) {
        done(raft::parse(response.value(), listener_name));
      });
    });
  }

  // Milliseconds until another node than `old` leads and has acknowledged a write.
  std::int64_t time_failover_from(const Machine& old) {
    const Instant start = world.scheduler.now();
    const auto replaced = [&] { return cluster->leader() != nullptr && cluster->leader() != &old; };
    EXPECT_TRUE(cluster->run_until(replaced, 10s) && write(leader()));
    return to_millis(world.scheduler.now() - start);
  }

  World world{1, std::getenv("ALOUD") != nullptr};
  std::optional<Cluster> cluster;
  std::optional<Admin> admin;
  std::deque<Client> probes;
};

}  // namespace keelson::sim
