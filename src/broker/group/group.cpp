#include "broker/group/group.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "protocol/field_codecs.h"

namespace keelson::broker {

const Bytes* Group::Member::metadata_for(const std::optional<std::string>& protocol) const {
  const auto found =
      std::ranges::find_if(protocols, [&](const auto& own) { return own.name == protocol; });
  return found == protocols.end() ? nullptr : &found->metadata;
}

Group::Group(std::string id, const config::GroupConfig& config, Loop& loop, Host& host)
    : id_(std::move(id)),
      config_(config),
      loop_(loop),
      host_(host),
      alarm_(loop.make_alarm([this] { on_alarm(); })) {}

void Group::restore(const GroupMetadataValue& value) {
  state_ = value.members.empty() ? State::empty : State::stable;
  changed_at_.reset();
  if (value.current_state_timestamp >= 0)
    changed_at_ = Timestamp(Milliseconds(value.current_state_timestamp));
  generation_ = value.generation;
  protocol_type_ = value.protocol_type;
  protocol_ = value.protocol;
  leader_ = value.leader;
  members_.clear();
  for (const GroupMetadataValue::Member& stored : value.members) {
    const std::int32_t rebalance_millis =
        stored.rebalance_timeout < 0 ? stored.session_timeout : stored.rebalance_timeout;
    renew(members_[stored.member_id] = {stored.group_instance_id,
                                        stored.client_id,
                                        stored.client_host,
                                        Milliseconds(stored.session_timeout),
                                        Milliseconds(rebalance_millis),
                                        {{protocol_.value_or(""), stored.subscription}},
                                        stored.assignment});
  }
  settle();
}

void Group::store(Callback<ErrorCode> done) {
  GroupMetadataValue value{protocol_type_, generation_, protocol_, leader_,
                           to_millis(changed_at_.value_or(loop_.wall_time()))};
  for (const auto& [id, member] : members_) {
    const Bytes* subscription = member.metadata_for(protocol_);
    value.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                             static_cast<std::int32_t>(member.rebalance_timeout.count()),
                             static_cast<std::int32_t>(member.session_timeout.count()),
                             subscription != nullptr ? *subscription : Bytes(), member.assignment});
  }
  host_.store(id_, value, std::move(done));
}

Group::Members::const_iterator Group::find_instance(
    const std::optional<std::string>& instance_id) const {
  if (!instance_id) return members_.end();
  return std::ranges::find_if(
      members_, [&](const auto& entry) { return entry.second.instance_id == instance_id; });
}

Result<Group::Member*, ErrorCode> Group::identify(const std::string& member_id,
                                                  const std::optional<std::string>& instance_id) {
  const auto found = members_.find(member_id);
  if (found != members_.end() && (!instance_id || found->second.instance_id == instance_id)) {
    return &found->second;
  }
  return tl::unexpected(find_instance(instance_id) != members_.end()
                            ? ErrorCode::fenced_instance_id
                            : ErrorCode::unknown_member_id);
}

Result<Group::Member*, ErrorCode> Group::identify(const Claim& claim) {
  Member* member = TRY(identify(claim.member_id, claim.instance_id));
  if (claim.generation != generation_) return tl::unexpected(ErrorCode::illegal_generation);
  renew(*member);  // The alarm finds out when it rings.
  return member;
}

void Group::sync(const SyncGroupRequest& request, Callback<SyncGroupResponse> done) {
  const auto found =
      identify({request.member_id, request.group_instance_id, request.generation_id});
  if (!found) return done({.error_code = found.error()});
  if (request.protocol_type.value_or(protocol_type_) != protocol_type_ ||
      (request.protocol_name && request.protocol_name != protocol_)) {
    return done({.error_code = ErrorCode::inconsistent_group_protocol});
  }
  if (state_ == State::preparing_rebalance)
    return done({.error_code = ErrorCode::rebalance_in_progress});

  Member& member = **found;
  answer_sync(member, ErrorCode::rebalance_in_progress);
  member.on_synced = std::move(done);
  member.owes_sync = false;
  if (state_ == State::stable) {
    answer_sync(member, ErrorCode::none);
  } else if (request.member_id == leader_) {
    assign(request.assignments);
  }
  settle();
}

// Nobody hears of the assignment until it would survive a change of coordinator.
void Group::assign(const std::vector<SyncGroupRequest::Assignment>& assignments) {
  for (auto& [id, member] : members_) member.assignment.clear();
  for (const auto& [id, assignment] : assignments) {
    if (const auto found = members_.find(id); found != members_.end())
      found->second.assignment = assignment;
  }
  store([weak = weak_from_this(), generation = generation_](ErrorCode error) {
    const std::shared_ptr<Group> group = weak.lock();
    if (!group || group->state_ != State::completing_rebalance || group->generation_ != generation)
      return;
    for (auto& [id, member] : group->members_) group->answer_sync(member, error);
    if (error == ErrorCode::none) {
      group->enter(State::stable);
    } else {
      group->rebalance(fmt::format("its assignment could not be stored ({})", error));
    }
    group->settle();
  });
}

void Group::answer_sync(Member& member, ErrorCode error) {
  if (!member.on_synced) return;
  renew(member);
  SyncGroupResponse response{.error_code = error};
  if (error == ErrorCode::none) response = {0, error, protocol_type_, protocol_, member.assignment};
  std::exchange(member.on_synced, nullptr)(std::move(response));
}

void Group::turn_away(Member& member, ErrorCode error) {
  answer_sync(member, error);
  if (member.on_joined) std::exchange(member.on_joined, nullptr)({.error_code = error});
}

ErrorCode Group::heartbeat(const Claim& claim) {
  if (const auto found = identify(claim); !found) return found.error();
  return state_ == State::preparing_rebalance ? ErrorCode::rebalance_in_progress : ErrorCode::none;
}

ErrorCode Group::admit_commit(const Claim& claim) {
  // An admin, or a consumer that assigns partitions to itself.
  if (claim.generation < 0 && state_ == State::empty) return ErrorCode::none;
  if (const auto found = identify(claim); !found) return found.error();
  return state_ == State::completing_rebalance ? ErrorCode::rebalance_in_progress : ErrorCode::none;
}

ErrorCode Group::leave(const std::string& member_id,
                       const std::optional<std::string>& instance_id) {
  if (invited_.erase(member_id) == 0) {
    // An admin names a static member by its instance alone.
    const auto instance = member_id.empty() ? find_instance(instance_id) : members_.end();
    const std::string id = instance != members_.end() ? instance->first : member_id;
    if (const auto found = identify(id, instance_id); !found) return found.error();
    remove(id, "left");
  }
  settle();
  return ErrorCode::none;
}

void Group::remove(std::string id, std::string_view cause) {
  turn_away(members_.at(id), ErrorCode::unknown_member_id);
  members_.erase(id);
  rebalance(fmt::format("{} {}", quote(id), cause));
}

void Group::abandon() {
  for (auto& [id, member] : members_) turn_away(member, ErrorCode::not_coordinator);
}

void Group::enter(State state) {
  state_ = state;
  changed_at_ = loop_.wall_time();
}

Duration Group::rebalance_timeout() const {
  Duration longest = 0ms;
  for (const auto& [id, member] : members_)
    longest = std::max<Duration>(longest, member.rebalance_timeout);
  return longest;
}

void Group::on_alarm() {
  const Instant now = loop_.now();
  std::erase_if(invited_, [&](const auto& entry) { return entry.second <= now; });
  std::vector<std::string> silent;
  for (const auto& [id, member] : members_) {
    const bool has_expired = !member.on_joined && !member.on_synced && member.expires_at <= now;
    if (has_expired || (member.owes_sync && deadline_ <= now)) silent.push_back(id);
  }
  for (std::string& id : silent) remove(std::move(id), "timed out");
  settle();
}

void Group::settle() {
  if (state_ == State::preparing_rebalance) complete_join_if_due();
  Instant next = state_ == State::preparing_rebalance
                     ? std::min(deadline_, gather_until_.value_or(never))
                     : never;
  for (const auto& [id, until] : invited_) next = std::min(next, until);
  for (const auto& [id, member] : members_) {
    if (!member.on_joined && !member.on_synced) next = std::min(next, member.expires_at);
    if (member.owes_sync) next = std::min(next, deadline_);
  }
  alarm_->set(next);
}

std::string_view Group::state_name() const {
  constexpr std::array names{"Empty", "PreparingRebalance", "CompletingRebalance", "Stable"};
  return names.at(static_cast<std::size_t>(state_));
}

std::optional<std::set<std::string>> Group::subscribed_topics() const {
  if (protocol_type_ != "consumer" && !members_.empty()) return std::nullopt;
  std::set<std::string> topics;
  for (const auto& [id, member] : members_) {
    // Every version of a subscription starts with its number and the topics.
    Reader in(member.protocols.front().metadata);
    in.integer<Version>();
    std::vector<std::string> names;
    read(in, names);
    if (!in.ok()) return std::nullopt;
    topics.insert(names.begin(), names.end());
  }
  return topics;
}

DescribeGroupsResponse::Group Group::describe() const {
  const bool is_stable = state_ == State::stable;
  DescribeGroupsResponse::Group described{.group_id = id_,
                                          .group_state = std::string(state_name()),
                                          .protocol_type = protocol_type_,
                                          .protocol_data = is_stable ? protocol_.value_or("") : ""};
  for (const auto& [id, member] : members_) {
    const Bytes* metadata = is_stable ? member.metadata_for(protocol_) : nullptr;
    described.members.push_back({id, member.instance_id, member.client_id, member.client_host,
                                 metadata != nullptr ? *metadata : Bytes(),
                                 is_stable ? member.assignment : Bytes()});
  }
  return described;
}

}  // namespace keelson::broker
