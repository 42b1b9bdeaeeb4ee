#include "broker/group/shard.h"

#include <deque>

#include <gtest/gtest.h>

#include "protocol/field_codecs.h"
#include "protocol/writer.h"

namespace keelson::broker {
namespace {

using State = Group::State;

class FakeLoop final : public Loop {
 public:
  void post(Task task) override { tasks_.push_back(std::move(task)); }
  [[nodiscard]] Instant now() const override { return now_; }
  [[nodiscard]] Timestamp wall_time() const override {
    return Timestamp(Milliseconds(to_millis(now_.time_since_epoch())));
  }
  [[nodiscard]] std::unique_ptr<Alarm> make_alarm(Task ring) override {
    return std::make_unique<FakeAlarm>(alarms_, std::move(ring));
  }

  void run_for(Duration span) {
    for (const Instant end = now_ + span;;) {
      for (; !tasks_.empty(); tasks_.pop_front()) tasks_.front()();
      const auto first = std::ranges::min_element(alarms_, {}, &FakeAlarm::due);
      if (first == alarms_.end() || (*first)->due > end) return void(now_ = end);
      now_ = std::max(now_, std::exchange((*first)->due, never));
      (*first)->ring();
    }
  }

 private:
  struct FakeAlarm final : Alarm {
    FakeAlarm(std::vector<FakeAlarm*>& all, Task task) : all(all), ring(std::move(task)) {
      all.push_back(this);
    }
    ~FakeAlarm() override { std::erase(all, this); }
    void set(Instant when) override { due = when; }

    std::vector<FakeAlarm*>& all;
    Task ring;
    Instant due = never;
  };

  Instant now_{1000 * 24h};
  std::deque<Task> tasks_;
  std::vector<FakeAlarm*> alarms_;
};

struct FakeJournal final : Journal {
  ErrorCode append(std::span<const Entry> more) override {
    if (refusal == ErrorCode::none) entries.insert(entries.end(), more.begin(), more.end());
    return refusal;
  }
  void when_committed(Callback<ErrorCode> done) override { waiting.push_back(std::move(done)); }
  void commit(ErrorCode outcome = ErrorCode::none) {
    for (auto& done : std::exchange(waiting, {})) done(outcome);
  }

  std::vector<Entry> entries;
  std::vector<Callback<ErrorCode>> waiting;
  ErrorCode refusal = ErrorCode::none;
};

// A consumer of the topic "read", with the last answers that it got.
struct Client {
  std::optional<std::string> instance;
  std::string id;
  std::optional<JoinGroupResponse> joined;
  std::optional<SyncGroupResponse> synced;

  [[nodiscard]] Group::Claim claim() const { return {id, instance, joined.value().generation_id}; }
};

class Groups : public ::testing::Test {
 protected:
  static constexpr Duration session = 10s;
  static constexpr Duration rebalance = 25s;
  static constexpr Version without_invitations = 3;

  Group& group() { return shard->find_or_create("g"); }

  void join(Client& client, Version version = without_invitations) {
    Writer subscription;
    subscription.integer<Version>(0);
    write(subscription, std::vector<std::string>{"read"});
    client.joined.reset();
    group().join({{.group_id = "g",
                   .session_timeout_ms = to_millis(session),
                   .rebalance_timeout_ms = to_millis(rebalance),
                   .member_id = client.id,
                   .group_instance_id = client.instance,
                   .protocol_type = "consumer",
                   .protocols = {{"range", subscription.take()}}},
                  version},
                 [&client](JoinGroupResponse response) {
                   client.id = response.member_id;
                   client.joined = std::move(response);
                 });
  }

  // A leader assigns each member its own id.
  void sync(Client& client) {
    SyncGroupRequest request{"g", client.joined.value().generation_id, client.id, client.instance};
    for (const auto& member : client.joined->members) {
      request.assignments.push_back({member.member_id, assignment_for(member.member_id)});
    }
    client.synced.reset();
    group().sync(request, [&client](SyncGroupResponse response) { client.synced = response; });
  }
  static Bytes assignment_for(const std::string& id) { return {id.begin(), id.end()}; }

  void gather() {
    join(leader);
    join(other);
    loop.run_for(config.initial_rebalance_delay);
  }
  void stabilize() {
    gather();
    sync(leader);
    sync(other);
    journal.commit();
    ASSERT_EQ(group().state(), State::stable);
  }

  void heartbeat_for(Duration span, const Client& client) {
    for (; span > 0s; span -= 1s) {
      EXPECT_NE(group().heartbeat(client.claim()), ErrorCode::unknown_member_id);
      loop.run_for(1s);
    }
  }

  ErrorCode commit(const std::string& topic) {
    const OffsetCommitValue value{.offset = Offset(1),
                                  .commit_timestamp = to_millis(loop.wall_time())};
    return shard->commit("g", {{{topic, 0}, value}});
  }
  // The topics that then still have offsets.
  std::string expire(const std::string& deleted_topic = "") {
    shard->expire([&](const std::string& name, Uuid /*id*/) { return name != deleted_topic; });
    if (shard->find("g") == nullptr) return "no group";
    std::string topics;
    for (const auto& [partition, value] : shard->find("g")->offsets)
      topics += partition.topic + ";";
    return topics;
  }

  void fail_over() {
    shard.emplace(config, loop, journal, Random(2));
    for (const auto& [key, value] : journal.entries) shard->replay(key, value);
    shard->finish_replay();
  }

  config::GroupConfig config{.offsets_retention = 1min};
  FakeLoop loop;
  FakeJournal journal;
  Client leader;
  Client other;
  Client newcomer;
  std::optional<Shard> shard{std::in_place, config, loop, journal, Random(1)};
};

TEST_F(Groups, NewGroupWaitsUntilMembersStopArriving) {
  join(leader);
  loop.run_for(2s);
  join(other);
  loop.run_for(2s);
  EXPECT_FALSE(leader.joined);
  loop.run_for(1s);
  EXPECT_EQ(leader.joined.value().members.size(), 2);
}

TEST_F(Groups, SilentMemberGoesWhenItsSessionEnds) {
  stabilize();
  heartbeat_for(session - 1s, leader);
  EXPECT_EQ(group().heartbeat(leader.claim()), ErrorCode::none);
  loop.run_for(1s);
  EXPECT_EQ(group().heartbeat(leader.claim()), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(group().heartbeat(other.claim()), ErrorCode::unknown_member_id);
}

TEST_F(Groups, MemberThatOnlyHeartbeatsIsLeftOutOfARebalance) {
  stabilize();
  join(leader);
  heartbeat_for(rebalance - 1s, other);
  EXPECT_FALSE(leader.joined);
  loop.run_for(1s);
  EXPECT_EQ(leader.joined.value().members.size(), 1);
}

TEST_F(Groups, LeaderThatNeverAssignsIsRemoved) {
  gather();
  sync(other);
  heartbeat_for(rebalance, leader);
  EXPECT_EQ(other.synced.value().error_code, ErrorCode::rebalance_in_progress);
  join(other);
  EXPECT_EQ(other.joined.value().leader, other.id);
}

TEST_F(Groups, UnusedInvitationHoldsUpARebalanceForOneSession) {
  join(newcomer, 9);
  EXPECT_EQ(newcomer.joined.value().error_code, ErrorCode::member_id_required);
  join(leader);
  loop.run_for(session - 1s);
  EXPECT_FALSE(leader.joined);
  loop.run_for(1s);
  EXPECT_EQ(leader.joined.value().members.size(), 1);
}

TEST_F(Groups, StaticMemberTakesOverOnceThatIsCommitted) {
  other.instance = newcomer.instance = "static";
  stabilize();
  join(newcomer);
  EXPECT_FALSE(newcomer.joined);
  journal.commit();
  fail_over();
  sync(newcomer);
  EXPECT_EQ(newcomer.synced.value().assignment, assignment_for(other.id));
  EXPECT_EQ(group().heartbeat(other.claim()), ErrorCode::fenced_instance_id);
  EXPECT_EQ(group().heartbeat(leader.claim()), ErrorCode::none);
}

TEST_F(Groups, StaticMemberWhoseTakeoverFailedCanTryAgain) {
  other.instance = newcomer.instance = "static";
  stabilize();
  join(newcomer);
  journal.commit(ErrorCode::coordinator_not_available);
  EXPECT_EQ(newcomer.joined.value().error_code, ErrorCode::coordinator_not_available);
  join(newcomer);
  journal.commit();
  sync(newcomer);
  EXPECT_EQ(newcomer.synced.value().assignment, assignment_for(other.id));
}

TEST_F(Groups, AssignmentThatIsNotCommittedIsNeverHandedOut) {
  gather();
  sync(leader);
  sync(other);
  EXPECT_FALSE(other.synced);
  journal.commit(ErrorCode::not_coordinator);
  EXPECT_EQ(other.synced.value().error_code, ErrorCode::not_coordinator);
  EXPECT_TRUE(other.synced->assignment.empty());
  EXPECT_EQ(group().state(), State::preparing_rebalance);
}

TEST_F(Groups, RefusedAppendChangesNothing) {
  ASSERT_EQ(commit("kept"), ErrorCode::none);
  journal.refusal = ErrorCode::coordinator_not_available;
  EXPECT_EQ(commit("refused"), journal.refusal);
  EXPECT_EQ(shard->delete_group("g"), journal.refusal);
  EXPECT_EQ(expire("kept"), "kept;");
  gather();
  sync(leader);
  loop.run_for(0s);
  EXPECT_EQ(leader.synced.value().error_code, journal.refusal);
}

TEST_F(Groups, NewCoordinatorTurnsNobodyOutBeforeAFullSession) {
  stabilize();
  loop.run_for(session - 1s);
  join(newcomer);
  fail_over();
  EXPECT_EQ(newcomer.joined.value().error_code, ErrorCode::not_coordinator);
  loop.run_for(session - 1s);
  EXPECT_EQ(group().state(), State::stable);
  loop.run_for(1s);
  EXPECT_EQ(group().state(), State::empty);
}

TEST_F(Groups, ReplayHonoursDeletionsAndPassesOverWhatItDoesNotKnow) {
  ASSERT_EQ(commit("old"), ErrorCode::none);
  ASSERT_EQ(shard->delete_group("g"), ErrorCode::none);
  fail_over();
  EXPECT_TRUE(shard->groups().empty());
  journal.entries.push_back({assignment_for("of the newer protocol"), Bytes(3)});
  ASSERT_EQ(commit("new"), ErrorCode::none);
  fail_over();
  EXPECT_EQ(expire(), "new;");
}

TEST_F(Groups, OffsetsExpireOnlyWhenNoMemberHasNeededThem) {
  stabilize();
  for (const char* topic : {"deleted", "read", "unread"}) ASSERT_EQ(commit(topic), ErrorCode::none);
  EXPECT_EQ(expire("deleted"), "read;unread;");
  for (Duration passed = 0s; passed <= config.offsets_retention; passed += 2s) {
    heartbeat_for(1s, leader);
    heartbeat_for(1s, other);
  }
  EXPECT_EQ(expire(), "read;");

  for (const Client* client : {&leader, &other}) {
    ASSERT_EQ(group().leave(client->id, std::nullopt), ErrorCode::none);
  }
  loop.run_for(config.offsets_retention - 1s);
  fail_over();
  EXPECT_EQ(expire(), "read;");
  loop.run_for(1s);
  EXPECT_EQ(expire(), "no group");
  fail_over();
  EXPECT_TRUE(shard->groups().empty());
}

}  // namespace
}  // namespace keelson::broker
