// The part of Quorum that copies the leader's log, or its snapshot.

#include <algorithm>

#include "base/functional.h"
#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {

Fetch Quorum::next_fetch() const {
  constexpr Duration kafka_max_wait = 500ms;
  const Duration wait = settings_.fast_failover && is_voter() ? fetch_beat : kafka_max_wait;
  return {.epoch = election_.epoch,
          .replica = fetcher(),
          .position = log_.end(),
          .high_watermark = committed_ > Offset(0) ? committed_ : Offset(-1),
          .max_wait = std::min(wait, settings_.fetch_timeout / 4),
          .max_bytes = settings_.fetch_bytes_max};
}

// A fetch tells the leader that we hold everything before its position, so it waits for the disk.
bool Quorum::may_fetch(Link link) {
  return !stopping_ && syncs_.settled() && !promise_unwritten() && due(links_.ready_at(link));
}

void Quorum::fetch_from(Follower& follower) {
  const Link link{follower.leader, Lane::fetch};
  const std::optional<Follower::Download>& download = follower.download;
  if ((download && download->complete) || !due(follower.fetch_at) || !may_fetch(link)) return;

  Fetch fetch = follower.comparison ? fetch_of(follower.comparison->landmark) : next_fetch();
  if (may_lack_records() && !follower.repair_target && !follower.comparison)
    fetch.position = beyond_any_log();
  const Request request =
      download ? Request(FetchSnapshot{election_.epoch, fetcher(), download->id, download->position,
                                       settings_.snapshot_piece_bytes_max})
               : fetch;
  if (call(link, follower.endpoints, request)) follower.watch.asked(now_);
}

// Any node's answer to a fetch names the leader. A voter first tries pre-votes, which do too.
void Quorum::search_for_leader() {
  const bool will_canvass = is_voter() && !may_lack_records() && settings_.fast_failover;
  if (will_canvass && !succession_.has_lost_a_round()) return;
  const auto ask = [&](NodeId peer, const Endpoints& endpoints) {
    const Link link{peer, Lane::fetch};
    if (may_fetch(link)) call(link, endpoints, next_fetch());
  };

  NodeId stand_in(-1);
  for (const Address& server : settings_.bootstrap_servers) {
    ask(stand_in = stand_in - 1, {{settings_.listener, server.host, server.port}});
  }
  for (const Voter& voter : voters()) {
    if (voter.key.id != settings_.self.id) ask(voter.key.id, voter.endpoints);
  }
}

Result<> Quorum::take(const Fetch& asked, const Reply& reply, Follower& follower) {
  reported_ = std::max(reported_, reply.high_watermark.value_or(reported_));
  if (asked.position == beyond_any_log()) take_repair_target(reply, follower);
  if (asked.position != log_.end() || follower.download) return {};

  if (const auto* divergence = std::get_if<Diverged>(&reply.body)) return truncate(*divergence);
  if (const auto* snapshot = std::get_if<NeedsSnapshot>(&reply.body)) {
    if (snapshot->id.offset <= committed_ || snapshot->id.epoch > election_.epoch) {
      return fail("its snapshot at offset {} cannot follow our log", snapshot->id.offset);
    }
    log::info("Fetching the leader's snapshot at offset {}", snapshot->id.offset);
    follower.download = {snapshot->id};
    return {};
  }
  if (const auto* fetched = std::get_if<Fetched>(&reply.body)) {
    for (const RecordBatch& batch : fetched->batches) {
      if (batch.epoch() > election_.epoch) return fail("a batch has the epoch {}", batch.epoch());
      TRY(check_follows(log_.end(), batch));
      append(batch);
    }
    // Only here is our log known to be a prefix of the leader's.
    const Offset high_watermark = reply.high_watermark.value_or(committed_);
    committed_ = std::max(committed_, std::min(high_watermark, log_.end().offset));
    follower.caught_up = reply.high_watermark && high_watermark <= log_.end().offset;
    if (!first_high_watermark_) first_high_watermark_ = reply.high_watermark;
    finish_repair_if_due(follower);
  }
  return {};
}

Result<> Quorum::truncate(const Diverged& divergence) {
  const Offset end = log_.truncation_point(divergence);
  if (end < committed_) {
    out_.halt = Error{fmt::format(
        "the leader's log lacks records from offset {} to {}, which this node saw committed; keep "
        "this directory, and check whether other controllers lost their data or were formatted "
        "again",
        end, committed_)};
    return {};
  }
  if (end >= log_.end().offset) return fail("it reports a divergence where there is none");

  log::info("Truncating the log from offset {} to {}, to match the leader's", log_.end().offset,
            end);
  issue_election_state();
  log_.truncate(end);
  history_.truncate(end);
  landmarks_.keep(log_.start(), end);
  syncs_.truncate(end);
  issue(write::Truncate{end});
  return {};
}

Result<> Quorum::take(const FetchSnapshot& asked, const Reply& reply, Follower& follower) {
  std::optional<Follower::Download>& download = follower.download;
  if (!download || download->id != asked.id || download->position != asked.position) return {};

  const auto* piece = std::get_if<SnapshotPiece>(&reply.body);
  if (piece == nullptr || piece->id != asked.id || piece->position != asked.position ||
      piece->bytes.empty()) {
    download.reset();
    return fail("it is not the piece of the snapshot that we asked for");
  }
  issue(write::Download{*piece});
  download->position += static_cast<std::int64_t>(piece->bytes.size());
  download->complete = download->position >= piece->size;
  if (download->complete) issue(write::CheckDownload{download->id});
  return {};
}

void Quorum::on(input::Downloaded downloaded) {
  // If the leader has changed since, so may have our log.
  Follower* follower = following();
  if (follower == nullptr || !follower->download || !follower->download->complete ||
      follower->download->id != downloaded.id) {
    return;
  }
  follower->download.reset();
  if (!downloaded.quorum) {
    log::warn("Dropping the leader's snapshot: {}", downloaded.quorum.error().message);
    links_.back_off({follower->leader, Lane::fetch}, now_);
    return;
  }
  if (std::holds_alternative<Prospective>(role_)) withdraw(now_);

  issue_election_state();
  log_ = LogOutline(downloaded.id);
  landmarks_ = {};
  history_.restart_at(downloaded.id.offset, *downloaded.quorum);
  committed_ = downloaded.id.offset;
  syncs_.truncate(Offset(0));
  issue(write::InstallDownload{downloaded.id});
}

}  // namespace keelson::raft
