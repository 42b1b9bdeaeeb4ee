// The part of Group that takes members in, and starts a generation once all have joined.

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "broker/group/group.h"

namespace keelson::broker {
namespace {

constexpr Version first_with_invitations = 4;       // KIP-394.
constexpr Version first_that_skips_assignment = 9;  // KIP-814.
constexpr std::size_t protocols_max = 100;          // Matching them takes their number squared.

}  // namespace

void Group::join(Join join, Callback<JoinGroupResponse> done) {
  if (const ErrorCode error = check_join(join); error != ErrorCode::none) {
    return done({.error_code = error, .member_id = join.request.member_id});
  }
  if (join.request.member_id.empty()) {
    join_as_new(std::move(join), std::move(done));
  } else {
    join_again(std::move(join), std::move(done));
  }
  settle();
}

ErrorCode Group::check_join(const Join& join) const {
  const JoinGroupRequest& request = join.request;
  const Milliseconds session(request.session_timeout_ms);
  if (session < config_.session_timeout_min || session > config_.session_timeout_max) {
    return ErrorCode::invalid_session_timeout;
  }
  const bool is_known = members_.contains(request.member_id) ||
                        find_instance(request.group_instance_id) != members_.end();
  if (!is_known && std::ssize(members_) >= config_.size_max)
    return ErrorCode::group_max_size_reached;

  const auto is_shared = [&](const JoinGroupRequest::Protocol& protocol) {
    return std::ranges::all_of(members_, [&](const auto& entry) {
      return entry.second.metadata_for(protocol.name) != nullptr;
    });
  };
  const bool fits = !request.protocol_type.empty() && request.protocols.size() <= protocols_max &&
                    (members_.empty() || request.protocol_type == protocol_type_) &&
                    std::ranges::any_of(request.protocols, is_shared);
  return fits ? ErrorCode::none : ErrorCode::inconsistent_group_protocol;
}

void Group::join_as_new(Join join, Callback<JoinGroupResponse> done) {
  constexpr std::size_t prefix_bytes_max = 1000;
  const std::optional<std::string>& instance_id = join.request.group_instance_id;
  const std::string prefix = instance_id.value_or(join.client_id);
  std::string id =
      fmt::format("{}-{}", prefix.size() <= prefix_bytes_max ? prefix : "", host_.new_id());

  if (const auto old = find_instance(instance_id); old != members_.end()) {
    return replace(std::string(old->first), std::move(id), std::move(join), std::move(done));
  }
  if (instance_id || join.version < first_with_invitations) {
    return add(std::move(id), std::move(join), std::move(done));
  }
  // Otherwise each retry of a join that timed out would leave a member behind.
  invited_[id] = loop_.now() + Milliseconds(join.request.session_timeout_ms);
  done({.error_code = ErrorCode::member_id_required, .member_id = std::move(id)});
}

void Group::join_again(Join join, Callback<JoinGroupResponse> done) {
  std::string id = join.request.member_id;
  if (!join.request.group_instance_id && invited_.erase(id) > 0) {
    return add(std::move(id), std::move(join), std::move(done));
  }
  const auto found = identify(id, join.request.group_instance_id);
  if (!found) return done({.error_code = found.error(), .member_id = std::move(id)});
  Member& member = **found;

  // It may only have missed our answer. But a leader joins again when the partitions have changed.
  const bool is_unchanged = member.protocols == join.request.protocols;
  if (is_unchanged &&
      (state_ == State::completing_rebalance || (state_ == State::stable && id != leader_))) {
    renew(member);
    return done(joined(id));
  }
  turn_away(member, ErrorCode::rebalance_in_progress);
  update(member, std::move(join));
  member.on_joined = std::move(done);
  rebalance(fmt::format("{} joined again", quote(id)));
}

// A static member has restarted. Unless the protocol changes, it takes over without a rebalance.
void Group::replace(const std::string& old_id, std::string new_id, Join join,
                    Callback<JoinGroupResponse> done) {
  const Version version = join.version;
  auto node = members_.extract(old_id);
  node.key() = new_id;
  Member& member = members_.insert(std::move(node)).position->second;
  turn_away(member, ErrorCode::fenced_instance_id);
  update(member, std::move(join));
  const bool leads = leader_ == old_id;
  if (leads) leader_ = new_id;

  if (state_ != State::stable || choose_protocol() != protocol_) {
    member.on_joined = std::move(done);
    return rebalance(fmt::format("{} restarted", quote(member.instance_id.value())));
  }
  JoinGroupResponse response = joined(new_id);
  if (leads && version >= first_that_skips_assignment) {
    response.skip_assignment = true;
  } else if (leads) {  // An older client would assign again, were it told that it leads.
    response.leader = old_id;
    response.members.clear();
  }
  store([response = std::move(response), done = std::move(done)](ErrorCode error) mutable {
    done(error == ErrorCode::none ? std::move(response) : JoinGroupResponse{.error_code = error});
  });
}

void Group::add(std::string id, Join join, Callback<JoinGroupResponse> done) {
  if (members_.empty()) protocol_type_ = join.request.protocol_type;
  Member& member = members_[id];
  member.instance_id = join.request.group_instance_id;
  update(member, std::move(join));
  member.on_joined = std::move(done);
  if (!leader_) leader_ = id;

  if (state_ == State::empty || gather_until_)
    gather_until_ = loop_.now() + config_.initial_rebalance_delay;
  rebalance(fmt::format("{} joined", quote(id)));
}

void Group::update(Member& member, Join join) {
  JoinGroupRequest& request = join.request;
  member.client_id = std::move(join.client_id);
  member.client_host = std::move(join.client_host);
  member.session_timeout = Milliseconds(request.session_timeout_ms);
  member.rebalance_timeout = request.rebalance_timeout_ms < 0
                                 ? member.session_timeout
                                 : Milliseconds(request.rebalance_timeout_ms);
  member.protocols = std::move(request.protocols);
  renew(member);
}

// Each member votes for its favourite among those that all support.
std::optional<std::string> Group::choose_protocol() const {
  std::map<std::string_view, std::set<const Member*>> supporters;
  for (const auto& [id, member] : members_) {
    for (const auto& protocol : member.protocols) supporters[protocol.name].insert(&member);
  }
  std::map<std::string_view, int> votes;
  for (const auto& [id, member] : members_) {
    const auto favourite = std::ranges::find_if(member.protocols, [&](const auto& protocol) {
      return supporters[protocol.name].size() == members_.size();
    });
    if (favourite != member.protocols.end()) ++votes[favourite->name];
  }
  if (votes.empty()) return std::nullopt;
  return std::string(
      std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first);
}

JoinGroupResponse Group::joined(const std::string& id) const {
  JoinGroupResponse response{.generation_id = generation_,
                             .protocol_type = protocol_type_,
                             .protocol_name = protocol_,
                             .leader = leader_.value_or(""),
                             .member_id = id};
  if (id != leader_) return response;
  for (const auto& [member_id, member] : members_) {
    const Bytes* metadata = member.metadata_for(protocol_);
    response.members.push_back(
        {member_id, member.instance_id, metadata != nullptr ? *metadata : Bytes()});
  }
  return response;
}

void Group::rebalance(std::string_view cause) {
  if (state_ == State::preparing_rebalance) return;
  log::info("Group {} is rebalancing after generation {}: {}", quote(id_), generation_, cause);
  for (auto& [id, member] : members_) {
    member.owes_sync = false;
    answer_sync(member, ErrorCode::rebalance_in_progress);
  }
  enter(State::preparing_rebalance);
  deadline_ = loop_.now() + rebalance_timeout();
}

void Group::complete_join_if_due() {
  const Instant now = loop_.now();
  const auto has_joined = [](const auto& entry) { return entry.second.on_joined != nullptr; };
  if (gather_until_.value_or(now) <= now || members_.empty()) gather_until_.reset();
  const bool all_are_here =
      !gather_until_ && invited_.empty() && std::ranges::all_of(members_, has_joined);
  if (!all_are_here && now < deadline_) return;
  gather_until_.reset();

  // A static member that is late keeps its place, until its session ends.
  std::erase_if(members_,
                [&](const auto& entry) { return !has_joined(entry) && !entry.second.instance_id; });
  const auto first_here = std::ranges::find_if(members_, has_joined);
  if (first_here == members_.end() && !members_.empty()) {
    deadline_ = now + std::max<Duration>(rebalance_timeout(), 1s);
    return;
  }
  const auto leader = leader_ ? members_.find(*leader_) : members_.end();
  if (leader == members_.end() || !has_joined(*leader)) {
    leader_ = members_.empty() ? std::nullopt : std::optional(first_here->first);
  }

  ++generation_;
  protocol_ = choose_protocol();
  enter(members_.empty() ? State::empty : State::completing_rebalance);
  if (members_.empty()) return store([](ErrorCode /*error*/) {});
  deadline_ = now + rebalance_timeout();
  for (auto& [id, member] : members_) {
    if (!member.on_joined) continue;
    member.owes_sync = true;
    renew(member);
    std::exchange(member.on_joined, nullptr)(joined(id));
  }
}

}  // namespace keelson::broker
