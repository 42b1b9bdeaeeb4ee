#include "node/join_report.h"

#include <fmt/ranges.h>

#include "base/log.h"
#include "base/text.h"

namespace keelson::node {
namespace {

constexpr Duration period = 3s;
// Longer than any wait between two requests, but a peer that we have stopped asking drops out.
constexpr Duration memory = 1min;

std::string explain(const raft::Reply& reply, std::string_view right_needed) {
  switch (reply.error) {
    case ErrorCode::inconsistent_cluster_id:
      return "it belongs to another cluster; format every node with the same cluster id";
    case ErrorCode::cluster_authorization_failed:
      return fmt::format("it denies us {}; its log names our principal, for its super.users",
                         right_needed);
    case ErrorCode::invalid_voter_key:
      return "it is not the voter that we know; check the ids, and whether it was formatted again";
    case ErrorCode::none:
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::fenced_leader_epoch:
    case ErrorCode::unknown_leader_epoch:
      return reply.leader
                 ? fmt::format("it answers, and names node {} as the leader", *reply.leader)
                 : "it answers, and knows no leader";
    default:
      return fmt::format("it answers {}{}", reply.error,
                         reply.message.empty() ? "" : ", " + quote(reply.message));
  }
}

}  // namespace

JoinReport::JoinReport(Loop& loop, const raft::Quorum& quorum)
    : loop_(loop), quorum_(quorum), alarm_(loop.make_alarm([this] { report_if_due(); })) {
  alarm_->set(loop.now() + period);
}

void JoinReport::on_outcome(raft::Link link, const Address& address,
                            const LinkResult<raft::Reply>& outcome) {
  if (outcome && outcome->error == ErrorCode::none && link.lane == raft::Lane::fetch) {
    has_fetched_ = true;
    return;
  }
  const bool asked_to_join = link.lane == raft::Lane::control && wants_to_vote();
  const std::string said = outcome ? explain(*outcome, asked_to_join ? "Alter" : "ClusterAction")
                                   : outcome.error().message;
  contacts_[address] = {link.peer, loop_.now(), said};
  if (asked_to_join) join_refusal_ = outcome && outcome->error == ErrorCode::none ? "" : said;
}

bool JoinReport::wants_to_vote() const {
  return quorum_.settings().auto_join && !quorum_.is_voter();
}

void JoinReport::report_if_due() {
  const Instant now = loop_.now();
  alarm_->set(now + period);
  std::erase_if(contacts_, [&](const auto& entry) { return entry.second.at + memory < now; });
  const std::string refusal = std::exchange(join_refusal_, {});
  if (has_fetched_ && wants_to_vote() && !refusal.empty())
    log::warn("Waiting for the leader to make this node a voter: {}", refusal);
  const bool follows = std::exchange(has_fetched_, false) && quorum_.voters_awaited().empty();
  if (follows || quorum_.leader() == quorum_.settings().self.id) {
    return contacts_.clear();
  }
  std::string line = fmt::format("Waiting for {}.", awaited());
  for (const auto& [address, contact] : contacts_) {
    const bool is_known = contact.peer >= NodeId(0);
    line += fmt::format(" {} at {}: {}.",
                        is_known ? fmt::format("Node {}", contact.peer) : "The bootstrap server",
                        address, contact.outcome);
  }
  log::warn("{}", line);
}

std::string JoinReport::awaited() const {
  if (const auto leader = quorum_.leader()) {
    const std::vector<NodeId> unheard = quorum_.voters_awaited();
    if (unheard.empty()) return fmt::format("leader {} to answer", *leader);
    return fmt::format("more voters to answer, of {}, since this node's disk is new",
                       fmt::join(unheard, ", "));
  }
  if (quorum_.rejoining()) {
    return "a leader, which this node cannot help to elect, since its disk is newer than the "
           "cluster; start a majority of voters that have their data or, if there is none, see "
           "docs/recovery.md";
  }
  if (quorum_.repairing()) return "a leader, from which to repair the log";
  const raft::VoterSet& voters = quorum_.voters();
  if (voters.contains(quorum_.settings().self)) {
    return fmt::format("a leader, which takes {} of the {} voters", voters.majority(),
                       voters.size());
  }
  return "a leader, which this node cannot help to elect, since it is no voter; a new quorum needs "
         "`storage format` with --standalone or --initial-controllers";
}

}  // namespace keelson::node
