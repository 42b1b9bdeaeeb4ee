#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/executor.h"
#include "config/broker_config.h"
#include "protocol/broker_data.h"
#include "protocol/group_messages.h"

namespace keelson::broker {

// The members of one group, by the classic protocol: all join, one of them assigns, and all sync.
// Static members (KIP-345) keep their place across a restart.
class Group : public std::enable_shared_from_this<Group> {
 public:
  enum class State { empty, preparing_rebalance, completing_rebalance, stable };

  class Host {
   public:
    virtual ~Host() = default;
    // `done` runs once the record is committed or has failed, and never inside this call.
    virtual void store(const std::string& group, const GroupMetadataValue& value,
                       Callback<ErrorCode> done) = 0;
    [[nodiscard]] virtual Uuid new_id() = 0;
  };

  struct Join {
    JoinGroupRequest request;
    Version version;
    std::string client_id;
    std::string client_host;
  };
  // Who a request says that it is from.
  struct Claim {
    const std::string& member_id;
    const std::optional<std::string>& instance_id;
    std::int32_t generation;
  };

  Group(std::string id, const config::GroupConfig& config, Loop& loop, Host& host);

  // From the log. Each member gets a full session from now.
  void restore(const GroupMetadataValue& value);

  void join(Join join, Callback<JoinGroupResponse> done);
  void sync(const SyncGroupRequest& request, Callback<SyncGroupResponse> done);
  [[nodiscard]] ErrorCode heartbeat(const Claim& claim);
  [[nodiscard]] ErrorCode leave(const std::string& member_id,
                                const std::optional<std::string>& instance_id);
  [[nodiscard]] ErrorCode admit_commit(const Claim& claim);
  // Turns away those who wait, since this broker no longer coordinates it.
  void abandon();

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::string_view state_name() const;
  [[nodiscard]] const std::string& protocol_type() const { return protocol_type_; }
  // When it last changed state. Nothing if it has never had a member.
  [[nodiscard]] std::optional<Timestamp> changed_at() const { return changed_at_; }
  [[nodiscard]] bool is_deserted() const { return state_ == State::empty && invited_.empty(); }
  // Nothing unless every member is a consumer whose subscription can be read.
  [[nodiscard]] std::optional<std::set<std::string>> subscribed_topics() const;
  [[nodiscard]] DescribeGroupsResponse::Group describe() const;

 private:
  using Protocols = std::vector<JoinGroupRequest::Protocol>;

  struct Member {
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    Milliseconds session_timeout{};
    Milliseconds rebalance_timeout{};
    Protocols protocols;
    Bytes assignment;
    Instant expires_at;  // Unless it is waiting for us.
    Callback<JoinGroupResponse> on_joined;
    Callback<SyncGroupResponse> on_synced;
    bool owes_sync = false;

    [[nodiscard]] const Bytes* metadata_for(const std::optional<std::string>& protocol) const;
  };
  using Members = std::map<std::string, Member>;

  // joining.cpp
  [[nodiscard]] ErrorCode check_join(const Join& join) const;
  void join_as_new(Join join, Callback<JoinGroupResponse> done);
  void join_again(Join join, Callback<JoinGroupResponse> done);
  void replace(const std::string& old_id, std::string new_id, Join join,
               Callback<JoinGroupResponse> done);
  void add(std::string id, Join join, Callback<JoinGroupResponse> done);
  void update(Member& member, Join join);
  [[nodiscard]] std::optional<std::string> choose_protocol() const;
  [[nodiscard]] JoinGroupResponse joined(const std::string& id) const;
  void rebalance(std::string_view cause);
  void complete_join_if_due();

  // group.cpp
  [[nodiscard]] Result<Member*, ErrorCode> identify(const std::string& member_id,
                                                    const std::optional<std::string>& instance_id);
  [[nodiscard]] Result<Member*, ErrorCode> identify(const Claim& claim);
  [[nodiscard]] Members::const_iterator find_instance(
      const std::optional<std::string>& instance_id) const;
  void assign(const std::vector<SyncGroupRequest::Assignment>& assignments);
  void answer_sync(Member& member, ErrorCode error);
  void turn_away(Member& member, ErrorCode error);
  void remove(std::string id, std::string_view cause);
  void enter(State state);
  void store(Callback<ErrorCode> done);
  void renew(Member& member) const { member.expires_at = loop_.now() + member.session_timeout; }
  [[nodiscard]] Duration rebalance_timeout() const;
  void on_alarm();
  // Ends each call that may have changed something.
  void settle();

  std::string id_;
  const config::GroupConfig& config_;
  Loop& loop_;
  Host& host_;
  std::unique_ptr<Alarm> alarm_;

  State state_ = State::empty;
  std::optional<Timestamp> changed_at_;
  std::int32_t generation_ = 0;
  std::string protocol_type_;
  std::optional<std::string> protocol_;
  std::optional<std::string> leader_;
  Members members_;
  std::map<std::string, Instant> invited_;  // They have been given an id, and must join with it.
  Instant deadline_ = never;                // For all to join, or to sync.
  std::optional<Instant> gather_until_;     // A new group waits for more members (KIP-134).
};

}  // namespace keelson::broker
