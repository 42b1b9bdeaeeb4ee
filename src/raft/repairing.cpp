// The part of Quorum that brings a replica back after it has lost records to a damaged disk.
//
// Others may have counted on those records, so a vote cast without them could elect a leader that
// lacks something committed. Any leader of our epoch or a later one has all of them that matter,
// and had them before we first asked. Its high watermark would not do: it may yet commit more on
// the strength of an acknowledgement that we sent before the damage.

#include <limits>

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {

// No request asks where a leader's log ends, but it tells a replica that claims to be past that.
LogEnd Quorum::beyond_any_log() const {
  return {election_.epoch, Offset(std::numeric_limits<std::int64_t>::max())};
}

void Quorum::take_repair_target(const Reply& reply, Follower& follower) const {
  const auto* divergence = std::get_if<Diverged>(&reply.body);
  if (divergence == nullptr || divergence->last_shared.epoch != election_.epoch) return;
  follower.repair_target = divergence->last_shared.offset;
}

// Call it only while our log is known to be a prefix of the leader's.
void Quorum::finish_repair_if_due(const Follower& follower) {
  if (!may_lack_records() || !follower.repair_target) return;
  if (log_.end().offset < follower.repair_target || !voters_awaited().empty()) return;
  log::info("The log is whole{}, up to offset {}; this node may vote", repairing_ ? " again" : "",
            log_.end().offset);
  repairing_ = rejoining_ = false;
  issue(write::Repaired());
}

void Quorum::give_up_repair_if_due() {
  const Duration patience = 30 * settings_.fetch_timeout;
  if (!repairing_ || !due(last_leader_contact_ + patience)) return;
  out_.halt = Error{fmt::format(
      "this node's log was damaged, and in {} s it has found no leader to copy from; start a "
      "majority of undamaged controllers and then this one, or, if there is no such majority, "
      "run `keelson recover inspect`; the damaged files are kept as *.damaged-N",
      to_millis(patience) / 1000)};
}

}  // namespace keelson::raft
