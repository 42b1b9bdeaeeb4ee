// The part of Quorum that notices a leader without committed records. Raft never elects one, but
// controllers that were wiped and formatted again do. The other nodes' copies are then all that is
// left of the metadata, and a broker that follows such a leader deletes its partitions.

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {
namespace {

constexpr std::size_t remembered_max = 1024;
constexpr Duration gone_after = 5min;
// What a fetch from before version 18 has in place of a high watermark.
constexpr Offset unstated(std::numeric_limits<std::int64_t>::max());

}  // namespace

// A leader has all that was committed up to its epoch, and all that was written in it.
bool Quorum::proves_loss(const Fetch& fetch) const {
  if (fetch.position == beyond_any_log()) return false;
  if (fetch.position.epoch == election_.epoch && fetch.position.offset > log_.end().offset)
    return true;
  if (fetch.high_watermark == unstated) return false;
  const auto mismatch = log_.check(fetch.position);
  const auto* diverged = mismatch ? std::get_if<Diverged>(&*mismatch) : nullptr;
  if (diverged == nullptr) return fetch.high_watermark > log_.end().offset;
  // Whatever else the logs share, the replica's last record is not in ours.
  return fetch.high_watermark > std::min(diverged->last_shared.offset, fetch.position.offset - 1);
}

// The proof is remembered, since it would lapse once our log had grown as long as the other's.
bool Quorum::is_ahead(const Fetch& fetch) {
  if (!fetch.replica) return false;  // A tool, which has nothing to lose.
  const NodeId id = fetch.replica->id;
  auto& ahead = std::get<Leader>(role_).ahead;
  if (const auto known = ahead.find(id); known != ahead.end()) {
    known->second.last_fetch = now_;
    if (known->second.end == fetch.position) return true;
    ahead.erase(known);
  }
  if (!proves_loss(fetch)) return false;
  if (ahead.size() == remembered_max) return true;
  ahead[id] = {fetch.position, now_};
  log::error(
      "Node {} holds metadata that this quorum has lost, up to offset {} in epoch {}, and is "
      "refused so that it keeps it. If the controllers were formatted again, stop them, restart no "
      "broker, and run `keelson recover inspect` on that node's directory; see docs/recovery.md",
      id, fetch.position.offset, fetch.position.epoch);
  return true;
}

// A Java broker that has more of this epoch than we do knows who led it. If that was in the lost
// quorum, it would halt on hearing of another, and forget its high watermark, which is our proof.
Reply Quorum::refuse(const Fetch& fetch, ErrorCode error) const {
  // A rejoining voter must not take the word of another that has forgotten its epoch.
  if (!fetch.replica)
    return reply(blank_ || rejoining_ ? ErrorCode::broker_not_available : error, {});
  const NodeId id = fetch.replica->id;
  const bool is_proven = error == ErrorCode::offset_out_of_range;
  const bool has_more = fetch.position.epoch == election_.epoch &&
                        (is_proven || fetch.position.offset > log_.end().offset);
  if (!has_more || voters().find(id) != nullptr || native_peers_.contains(id))
    return reply(error, id);
  // Where no leader is named, only this error sends it on to another controller. It would halt on
  // most others, and ask us again at once, for ever, on NOT_LEADER_OR_FOLLOWER.
  return {.error = ErrorCode::broker_not_available,
          .epoch = election_.epoch,
          .log_start = log_.start()};
}

std::vector<NodeId> Quorum::nodes_ahead() const {
  std::vector<NodeId> ids;
  if (const auto* leader = std::get_if<Leader>(&role_)) {
    for (const auto& [id, ahead] : leader->ahead) {
      if (now_ - ahead.last_fetch < gone_after) ids.push_back(id);
    }
  }
  return ids;
}

// A broker goes on serving from what it has. A voter must not stand among controllers like these.
void Quorum::on_refused(Follower& follower, std::string_view fault) {
  if (std::exchange(follower.refused, true)) return;
  const Error loss{fmt::format(
      "leader {} {}; keep this directory and, if the other controllers were formatted again, run "
      "`keelson recover inspect` on it; see docs/recovery.md",
      follower.leader, fault)};
  if (is_voter()) {
    out_.halt = loss;
  } else {
    log::error("Keeping the metadata as it is: {}", loss.message);
  }
}

}  // namespace keelson::raft
