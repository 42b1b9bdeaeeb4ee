// The parts of the quorum, one by one. tests/sim has the stories of the whole.

#include <map>

#include <gtest/gtest.h>

#include "raft/ballot.h"
#include "raft/leader_watch.h"
#include "raft/links.h"
#include "raft/log_outline.h"
#include "raft/replica_progress.h"

namespace keelson::raft {
namespace {

constexpr Instant start{1h};

LogEnd at(int epoch, int offset) { return {Epoch(epoch), Offset(offset)}; }

LogOutline log_with(std::initializer_list<LogEnd> ends) {
  LogOutline log;
  for (const LogEnd end : ends) log.append(end);
  return log;
}

VoterSet voters(int count) {
  std::map<NodeId, Address> addresses;
  for (int id = 1; id <= count; ++id) addresses[NodeId(id)] = {"localhost", 9093};
  return VoterSet::from_addresses(addresses, "CONTROLLER");
}

TEST(LogOutline, AcceptsExactlyItsPrefixes) {
  const LogOutline log = log_with({at(1, 5), at(3, 9)});
  for (const LogEnd prefix : {at(0, 0), at(1, 3), at(1, 5), at(3, 9)}) {
    EXPECT_FALSE(log.check(prefix));
  }
  EXPECT_EQ(std::get<Diverged>(log.check(at(1, 6)).value()).last_shared, at(1, 5));
  EXPECT_EQ(std::get<Diverged>(log.check(at(2, 4)).value()).last_shared, at(1, 5));
  EXPECT_EQ(std::get<Diverged>(log.check(at(3, 10)).value()).last_shared, at(3, 9));
}

TEST(LogOutline, TruncatesInRoundsToTheSharedPrefix) {
  const LogOutline leader = log_with({at(1, 5), at(3, 9), at(5, 12)});
  LogOutline follower = log_with({at(1, 7), at(2, 8), at(4, 20)});
  int rounds = 0;
  for (; leader.check(follower.end()) && rounds < 10; ++rounds) {
    follower.truncate(follower.truncation_point(std::get<Diverged>(*leader.check(follower.end()))));
  }
  EXPECT_EQ(follower.end(), at(1, 5));
  EXPECT_EQ(rounds, 2);
}

TEST(LogOutline, OffersASnapshotForWhatItNoLongerHolds) {
  LogOutline log = log_with({at(1, 5), at(3, 9)});
  log.trim_to(at(3, 7));
  EXPECT_FALSE(log.check(at(3, 7)));
  for (const LogEnd behind : {at(0, 0), at(3, 6), at(2, 8), at(4, 7)}) {
    EXPECT_EQ(std::get<NeedsSnapshot>(log.check(behind).value()).id, at(3, 7));
  }
}

TEST(Ballot, CountsEachAskedVoterOnce) {
  Ballot ballot(voters(5), {NodeId(1)});
  ballot.asked(NodeId(2));
  ballot.count(NodeId(2), true);
  ballot.count(NodeId(2), true);
  ballot.count(NodeId(3), true);
  ballot.count(NodeId(9), true);
  EXPECT_FALSE(ballot.won());
  ballot.asked(NodeId(3));
  ballot.count(NodeId(3), true);
  EXPECT_TRUE(ballot.won());
}

TEST(Ballot, NeedNotWaitForAnAbsentVoter) {
  Ballot ballot(voters(3), {NodeId(1)});
  ballot.asked(NodeId(2));
  ballot.count(NodeId(2), false);
  EXPECT_FALSE(ballot.lost(std::nullopt));
  EXPECT_TRUE(ballot.lost(NodeId(3)));
}

TEST(ReplicaProgress, ObserversDoNotCountTowardsAMajority) {
  ReplicaProgress progress(NodeId(1), start);
  progress.fetched({NodeId(101)}, Offset(9), Offset(9), start);
  EXPECT_EQ(progress.majority_end(voters(3), Offset(9)), Offset(0));
  progress.fetched({NodeId(3)}, Offset(7), Offset(9), start);
  EXPECT_EQ(progress.majority_end(voters(3), Offset(9)), Offset(7));
  EXPECT_EQ(progress.majority_end(voters(3), Offset(4)), Offset(4));
}

TEST(LeaderWatch, AnAnswerClearsEverySuspicionButALaterResignation) {
  LeaderWatch watch(start);
  watch.suspect(Suspicion::crashed, start + 1ms);
  watch.answered(start, start + 2ms);
  EXPECT_FALSE(watch.suspicion());
  watch.suspect(Suspicion::resigned, start + 3ms);
  watch.answered(start + 2ms, start + 4ms);
  EXPECT_EQ(watch.suspicion(), Suspicion::resigned);
  watch.answered(start + 4ms, start + 5ms);
  EXPECT_FALSE(watch.suspicion());
}

TEST(Patience, DoublesAfterAFalseAlarmAndThenFades) {
  Patience patience;
  const Duration usual = patience.at(start);
  patience.was_too_short(start);
  EXPECT_EQ(patience.at(start + 1min), 2 * usual);
  EXPECT_EQ(patience.at(start + 1h), usual);
}

TEST(Links, OnlyTheFirstRetryIsImmediate) {
  Links links(20ms);
  const Link link{NodeId(2), Lane::fetch};
  links.back_off(link, start, true);
  EXPECT_EQ(links.ready_at(link), start);
  links.back_off(link, start, true);
  EXPECT_GE(links.ready_at(link), start + 20ms);
  links.forgive(link);
  EXPECT_LE(links.ready_at(link), start);
}

}  // namespace
}  // namespace keelson::raft
