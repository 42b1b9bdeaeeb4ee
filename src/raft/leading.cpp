// The part of Quorum that leads: appending, committing, and giving the leadership up.

#include <algorithm>

#include "base/invariant.h"
#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {

void Quorum::become_leader(const std::vector<NodeId>& granting) {
  const NodeId self = settings_.self.id;
  log::info("Leading in epoch {}, with the votes of {}{}", election_.epoch,
            fmt::join(granting, ", "), fill_vacancy(self));
  election_ = {.epoch = election_.epoch, .leader = self};
  succession_.end();

  LeaderChangeMessage change{.leader_id = self};
  for (const Voter& voter : voters()) {
    change.voters.push_back({voter.key.id});
    links_.forgive({voter.key.id, Lane::control});
  }
  for (const NodeId voter : granting) change.granting_voters.push_back({voter});
  std::vector<ControlRecord> records{change};

  // Brokers never see the zero checkpoint, so they learn the first voters from the log.
  if (history_.kraft_version() > 0 && is_voter()) {
    VoterSet current = voters();
    current.put(voters().size() == 1 ? own_entry() : at_known_address(own_entry()));
    if (history_.last_change() == Offset(0) || current != voters()) {
      records.emplace_back(KRaftVersionRecord{.kraft_version = history_.kraft_version()});
      records.emplace_back(current.to_record());
    }
  }
  role_ = Leader{.epoch_start = log_.end().offset, .replicas = ReplicaProgress(self, now_)};
  auto& leader = std::get<Leader>(role_);
  append_control(leader, records);
  if (history_.kraft_version() > 0 && has_moved(own_entry())) request_move(leader, own_entry());
}

void Quorum::append_control(Leader& leader, const std::vector<ControlRecord>& records) {
  append(make_control_batch(records, log_.end().offset, election_.epoch, wall_time_));
  leader.tenure_from = log_.end().offset;
}

std::optional<Tenure> Quorum::tenure() const {
  const auto* leader = std::get_if<Leader>(&role_);
  if (leader == nullptr) return {};
  return Tenure{election_.epoch, leader->tenure_from};
}

void Quorum::on(const input::Proposal& proposal) {
  if (tenure() != proposal.tenure || stopping_) return;
  for (const RecordBatch& batch : proposal.batches) {
    INVARIANT(batch.epoch() == election_.epoch && batch.base_offset() == log_.end().offset,
              "a proposal for offset {} in epoch {}, but the log ends at {} in epoch {}",
              batch.base_offset(), batch.epoch(), log_.end().offset, election_.epoch);
    append(batch);
  }
}

// A Java replica halts on a high watermark below one that it has seen, and an earlier leader may
// have known a higher one than we inherited. So there is none until our own epoch commits.
std::optional<Offset> Quorum::high_watermark() const {
  const auto* leader = std::get_if<Leader>(&role_);
  if (leader == nullptr || committed_ <= leader->epoch_start) return {};
  return committed_;
}

void Quorum::commit(const Leader& leader) {
  // A majority is not enough for records that we inherited: a rival with a newer last epoch could
  // still win and erase them. One record of our own epoch rules that out (Raft paper, 5.4.2).
  const Offset majority_end = leader.replicas.majority_end(voters(), syncs_.synced_end());
  if (majority_end > leader.epoch_start) committed_ = std::max(committed_, majority_end);
  if (!first_high_watermark_) first_high_watermark_ = high_watermark();
}

bool Quorum::act(Leader& leader) {
  commit(leader);
  advance_change();
  advance_moves(leader);
  last_leader_contact_ = now_;
  same_history_until_ = now_ + settings_.fetch_timeout;

  const Duration contact_timeout = settings_.fetch_timeout + (settings_.fetch_timeout / 2);
  const bool alone = voters().size() == 1 && is_voter();
  std::string_view cause;
  if (stopping_ && (committed_ == log_.end().offset || due(stopping_->drain_until))) {
    cause = "it is shutting down";
    stopping_->wait_until = now_ + std::min<Duration>(settings_.election_timeout, 5s);
  } else if (!is_voter() && high_watermark() >= history_.last_change()) {
    cause = "it is no longer a voter";
  } else if (!alone && due(leader.replicas.majority_contact(voters(), now_) + contact_timeout)) {
    cause = "a majority of the voters has stopped fetching";
  } else {
    announce(leader);
    return false;
  }
  resign(leader.replicas.successors(voters()), cause);
  return true;
}

// Voters that are fetching need no reminder of who leads.
void Quorum::announce(Leader& leader) {
  for (const Voter& voter : voters()) {
    const Link link{voter.key.id, Lane::control};
    if (link.peer == settings_.self.id) continue;
    if (const auto told = leader.announced.find(link.peer); told != leader.announced.end()) {
      const auto* progress = leader.replicas.of(voter.key);
      const Instant heard =
          std::max(told->second, progress != nullptr ? progress->last_fetch : Instant());
      if (!due(heard + (settings_.fetch_timeout / 2))) continue;
    }
    if (due(links_.ready_at(link))) {
      call(link, voter.endpoints,
           BeginEpoch{election_.epoch, settings_.self.id, settings_.endpoints, voter.key});
    }
  }
}

void Quorum::on(const input::Resign& order) {
  // With nobody to take over, resigning would only make things worse.
  const auto* leader = std::get_if<Leader>(&role_);
  if (leader != nullptr && voters().size() > 1) {
    resign(leader->replicas.successors(voters()), order.cause);
  }
}

void Quorum::resign(std::vector<ReplicaKey> successors, std::string_view cause) {
  log::info("Node {} resigns from epoch {}: {}", settings_.self.id, election_.epoch, cause);
  note_vacancy(Vacancy::Cause::resigned, now_);
  succession_.begin(settings_.self.id, voters(), successors);
  for (const Voter& voter : voters()) links_.forgive({voter.key.id, Lane::control});
  // The others go first: whatever made us resign may still be so.
  const Duration wait = voters().size() == 1 ? 0ms : succession_.election_timer();
  role_ = Resigned{.successors = std::move(successors), .stand_at = now_ + wait};
}

bool Quorum::act(Resigned& resigned) {
  if (should_stand(resigned.stand_at)) {
    stand();
    return true;
  }
  for (const Voter& voter : voters()) {
    const Link link{voter.key.id, Lane::control};
    const auto told = resigned.told.find(link.peer);
    const bool knows =
        link.peer == settings_.self.id || (told != resigned.told.end() && told->second);
    if (!knows && due(links_.ready_at(link))) {
      call(link, voter.endpoints,
           EndEpoch{election_.epoch, settings_.self.id, settings_.endpoints, resigned.successors});
    }
  }
  if (!is_voter() || may_lack_records()) search_for_leader();
  return false;
}

// A leader stays until it knows its successor: its vote may be needed, and the brokers whose
// fetches it holds are best told where to go.
void Quorum::check_stopped() {
  if (!stopping_ || std::holds_alternative<Leader>(role_)) return;
  const auto* resigned = std::get_if<Resigned>(&role_);
  const bool nobody_listens =
      resigned != nullptr && std::ranges::all_of(resigned->successors, [&](const ReplicaKey& key) {
        const auto told = resigned->told.find(key.id);
        return told != resigned->told.end() && !told->second;
      });
  if (!stopping_->wait_until || leader() || nobody_listens || due(*stopping_->wait_until)) {
    stopping_->done = true;
  }
}

}  // namespace keelson::raft
