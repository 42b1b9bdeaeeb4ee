// The part of Quorum that changes the voter set (KIP-853). One voter changes at a time, so that any
// majority of the old set meets any majority of the new.

#include <algorithm>

#include "base/log.h"
#include "raft/quorum.h"

namespace keelson::raft {
namespace {

bool supports(const SupportedVersions& range, std::int16_t version) {
  return range.min_supported_version <= version && version <= range.max_supported_version;
}

}  // namespace

void Quorum::conclude(RequestId id, const ApiResult<>& outcome) {
  Reply conclusion = reply(outcome ? ErrorCode::none : outcome.error().code, {});
  if (!outcome) conclusion.message = outcome.error().message;
  answer(id, std::move(conclusion));
}

ApiResult<> Quorum::check_ready_for_change() const {
  if (!std::holds_alternative<Leader>(role_) || stopping_) {
    return fail(ErrorCode::not_leader_or_follower, "This node is not the leader.");
  }
  // Until our own epoch commits, a rival may hold a change that we have never seen.
  if (!high_watermark())
    return fail(ErrorCode::request_timed_out, "The leader is too new. Try again.");
  if (change_ || history_.last_change() > committed_) {
    return fail(ErrorCode::request_timed_out, "Another change of voters is under way. Try again.");
  }
  return {};
}

ApiResult<> Quorum::check_dynamic() const {
  if (history_.kraft_version() > 0) return {};
  return fail(ErrorCode::unsupported_version,
              "The voters are static. Upgrade kraft.version to 1 first.");
}

void Quorum::append_voters(const VoterSet& voters) {
  log::info("Changing the voters to {}", to_string(voters));
  append_control(std::get<Leader>(role_), {voters.to_record()});
}

void Quorum::serve(RequestId id, const AddVoter& add) {
  const auto check = [&]() -> ApiResult<> {
    if (std::holds_alternative<Leader>(role_) && !address_on(add.endpoints, settings_.listener)) {
      return fail(ErrorCode::invalid_request, "The new voter needs a listener named {}.",
                  settings_.listener);
    }
    TRY(check_ready_for_change());
    TRY(check_dynamic());
    if (const Voter* voter = voters().find(add.key.id)) {
      return fail(ErrorCode::duplicate_voter, "Node {} is a voter already, with directory {}.",
                  add.key.id, voter->key.directory);
    }
    return {};
  };
  if (const ApiResult<> allowed = check(); !allowed) return conclude(id, allowed);
  change_ = {id, election_.epoch, now_ + settings_.request_timeout, VoterChange::Joining{add}};
}

void Quorum::on_joiner_checked(Link link, const Links::Sent& sent,
                               const LinkResult<Reply>& outcome) {
  if (!change_ || !change_->joining) return;
  VoterChange::Joining& joining = *change_->joining;
  const AddVoter& add = joining.request;
  if (add.key.id != link.peer || address_on(add.endpoints, settings_.listener) != sent.address)
    return;

  if (const Result<> verdict = judge_address(link, sent.address, outcome); !verdict) {
    return finish_change(fail(ErrorCode::request_timed_out, "Node {} is to be at {}, but {}.",
                              link.peer, sent.address, verdict.error().message));
  }
  const auto* versions = std::get_if<SupportedVersions>(&outcome->body);
  if (versions == nullptr) {
    joining.answers = true;
  } else if (!supports(*versions, history_.kraft_version())) {
    finish_change(fail(ErrorCode::invalid_request, "Node {} does not support kraft.version {}.",
                       link.peer, history_.kraft_version()));
  } else {
    joining.versions = *versions;
  }
}

// A voter that lags would stall every commit for which it is needed, so it must have caught up.
void Quorum::admit(const Leader& leader, const VoterChange::Joining& joining) {
  const AddVoter add = joining.request;
  if (!joining.versions) {
    const Link link{add.key.id, Lane::check};
    if (!links_.busy(link)) call(link, add.endpoints, AskVersions());
    return;
  }
  const auto* progress = leader.replicas.of(add.key);
  if (progress == nullptr || !progress->last_caught_up ||
      now_ - *progress->last_caught_up > settings_.fetch_timeout) {
    return;
  }
  const Voter entry{add.key, add.endpoints, *joining.versions};
  if (!joining.answers) return check_address(entry);
  change_->joining.reset();
  store_entry(entry);
  if (!add.ack_when_committed) finish_change({});
}

void Quorum::serve(RequestId id, const RemoveVoter& remove) {
  const auto check = [&]() -> ApiResult<> {
    TRY(check_ready_for_change());
    TRY(check_dynamic());
    if (!voters().contains(remove.key)) {
      return fail(ErrorCode::voter_not_found,
                  "Node {} with directory {} is not among the voters: {}.", remove.key.id,
                  remove.key.directory, to_string(voters()));
    }
    if (voters().size() == 1)
      return fail(ErrorCode::voter_not_found, "The last voter cannot be removed.");
    return {};
  };
  if (const ApiResult<> allowed = check(); !allowed) return conclude(id, allowed);

  const Duration wait = std::min(settings_.fetch_timeout / 2, settings_.request_timeout);
  change_ = {id, election_.epoch, now_ + wait, {}, VoterChange::Leaving{remove.key.id, now_}};
}

// The new set is in force once appended, and only a majority of it could take the change back. A
// voter that has just stopped still looks alive, so only fetches since the request count.
void Quorum::dismiss(const Leader& leader, VoterChange::Leaving leaving) {
  VoterSet next = voters();
  next.remove(leaving.id);
  if (leader.replicas.majority_contact(next, now_) >= leaving.asked_at) {
    change_->leaving.reset();
    change_->deadline = now_ + settings_.request_timeout;
    return append_voters(next);
  }
  if (!due(change_->deadline)) return;

  std::vector<NodeId> silent;
  for (const Voter& voter : next) {
    const auto* progress = leader.replicas.of(voter.key);
    const bool has_fetched = progress != nullptr && progress->last_fetch >= leaving.asked_at;
    if (!has_fetched && voter.key.id != settings_.self.id) silent.push_back(voter.key.id);
  }
  finish_change(fail(ErrorCode::invalid_request,
                     "Without node {} the quorum would have no live majority. Start or remove the "
                     "voters that are down first: {}.",
                     leaving.id, fmt::join(silent, ", ")));
}

// Where Kafka says INVALID_REQUEST, which halts the Java voter that asked, we name the cause.
void Quorum::serve(RequestId id, const UpdateVoter& update) {
  const Voter& voter = update.voter;
  ErrorCode error = check_leader(update.epoch);
  if (error == ErrorCode::none) error = check_update(voter);
  if (error != ErrorCode::none) return answer(id, reply(error, voter.key.id));

  auto& leader = std::get<Leader>(role_);
  if (history_.kraft_version() == 0) {
    // An upgrade keeps the addresses that are in use. The voters may move after it.
    leader.introduced.put(at_known_address(voter));
  } else if (has_moved(voter)) {
    request_move(leader, voter);
    error = ErrorCode::request_timed_out;
  } else {
    leader.moves.erase(voter.key.id);
    store_entry(voter);
  }
  answer(id, reply(error, voter.key.id));
}

ErrorCode Quorum::check_update(const Voter& voter) const {
  if (!address_on(voter.endpoints, settings_.listener)) return ErrorCode::listener_not_found;
  if (!check_ready_for_change()) return ErrorCode::request_timed_out;
  if (!supports(voter.kraft_versions, history_.kraft_version()))
    return ErrorCode::unsupported_version;
  const bool known = voters().contains(voter.key) && voter.key.id != settings_.self.id;
  return known ? ErrorCode::none : ErrorCode::voter_not_found;
}

void Quorum::serve(RequestId id, const UpgradeKRaft& upgrade) {
  const auto plan = [&]() -> ApiResult<VoterSet> {
    TRY(check_ready_for_change());
    VoterSet next = std::get<Leader>(role_).introduced;
    next.put(at_known_address(own_entry()));
    for (const Voter& voter : voters()) {
      const Voter* introduced = next.find(voter.key.id);
      if (introduced == nullptr || !supports(introduced->kraft_versions, upgrade.version)) {
        return fail(
            ErrorCode::invalid_update_version,
            "Voter {} has not told this leader that it supports kraft.version {}. Check that "
            "it is running, and try again.",
            voter.key.id, upgrade.version);
      }
    }
    return next;
  };
  if (high_watermark() && history_.kraft_version() >= upgrade.version) return conclude(id, {});
  const ApiResult<VoterSet> next = plan();
  if (!next) return conclude(id, tl::unexpected(next.error()));
  if (upgrade.validate_only) return conclude(id, {});

  log::info("Upgrading to kraft.version {}, with the voters {}", upgrade.version, to_string(*next));
  append_control(std::get<Leader>(role_),
                 {KRaftVersionRecord{.kraft_version = upgrade.version}, next->to_record()});
  if (has_moved(own_entry())) request_move(std::get<Leader>(role_), own_entry());
  change_ = {id, election_.epoch, now_ + settings_.request_timeout};
}

// A change that times out, or outlives its leader, may still take effect.
void Quorum::advance_change() {
  const auto* leader = std::get_if<Leader>(&role_);
  if (change_ && (leader == nullptr || change_->epoch != election_.epoch)) {
    finish_change(fail(ErrorCode::not_leader_or_follower, "The leader changed meanwhile."));
  }
  if (change_ && change_->joining) admit(*leader, *change_->joining);
  if (change_ && change_->leaving) dismiss(*leader, *change_->leaving);
  if (!change_ || change_->leaving) return;

  if (!change_->joining && history_.last_change() <= committed_) return finish_change({});
  if (!due(change_->deadline)) return;
  if (!change_->joining) {
    return finish_change(fail(ErrorCode::request_timed_out, "The change has not committed yet."));
  }
  const ReplicaKey key = change_->joining->request.key;
  finish_change(fail(ErrorCode::request_timed_out,
                     "Node {} with directory {} has not caught up with the log. Try again.", key.id,
                     key.directory));
}

void Quorum::finish_change(const ApiResult<>& outcome) {
  conclude(change_.value().id, outcome);
  change_.reset();
}

Voter Quorum::own_entry() const {
  return {settings_.self, settings_.endpoints, supported_kraft_versions};
}

// What this follower would have the leader change about it, if anything.
std::optional<Request> Quorum::membership_request(const Follower& follower) const {
  const bool dynamic = history_.kraft_version() > 0;
  if (is_voter()) {
    VoterSet wanted = voters();
    wanted.put(own_entry());
    // With static voters the leader only remembers it, for an upgrade.
    if (dynamic ? wanted == voters() : follower.introduced) return {};
    return UpdateVoter{election_.epoch, own_entry()};
  }
  if (!dynamic || !settings_.auto_join) return {};
  // Our id under another directory is ourselves, on a disk that is gone.
  if (const Voter* former = voters().find(settings_.self.id)) return RemoveVoter{former->key};
  return AddVoter{settings_.self, settings_.endpoints};
}

void Quorum::keep_membership_current(Follower& follower) {
  // Not while catching up, when the voter set that we see is one of the past.
  if (!follower.caught_up || may_lack_records() || stopping_ || follower.watch.suspicion()) return;
  const Link link{follower.leader, Lane::control};
  if (!due(follower.next_membership_check) || links_.busy(link)) return;
  follower.next_membership_check = now_ + std::max<Duration>(settings_.fetch_timeout / 4, 10ms);
  if (auto request = membership_request(follower))
    call(link, follower.endpoints, *std::move(request));
}

}  // namespace keelson::raft
