#pragma once

#include <memory>
#include <optional>
#include <string>

#include "broker/context.h"
#include "broker/log/log_directory.h"
#include "broker/replica/leadership.h"
#include "protocol/quorum_messages.h"

namespace keelson::broker {

// This broker's replica of a partition: its log, and its role.
class Partition {
 public:
  // What must be committed before a write may be acknowledged.
  struct Receipt {
    std::uint64_t reign;
    Offset end;
  };
  struct Appended {
    Receipt receipt;
    Offset base;
    Timestamp log_append_time;
  };

  // `on_proposal` runs when the leader wants the ISR changed.
  Partition(Context& context, PartitionId id, std::string topic, std::shared_ptr<PartitionLog> log,
            Task on_proposal);

  [[nodiscard]] PartitionId id() const { return id_; }
  [[nodiscard]] const std::string& topic() const { return topic_; }
  [[nodiscard]] std::string name() const { return fmt::format("{}-{}", topic_, id_.index); }
  [[nodiscard]] PartitionLog& log() const { return *log_; }
  [[nodiscard]] std::optional<NodeId> leader() const { return leader_; }
  [[nodiscard]] Epoch leader_epoch() const { return leader_epoch_; }
  // Null unless it leads.
  [[nodiscard]] const Leadership* leadership() const {
    return leadership_ ? &*leadership_ : nullptr;
  }
  // It changes when it stops leading, after which what it has appended may be truncated.
  [[nodiscard]] std::uint64_t reign() const { return reign_; }

  void apply(const metadata::Partition& state, std::shared_ptr<const LogConfig> config);
  // It neither leads nor follows, until the next apply().
  void stand_down();

  // Both are raised on any change of role, ISR or start.
  Waitlist::Signal on_appended;
  Waitlist::Signal on_committed;

  // Whether it leads, and in the epoch that a request names, if it names one.
  [[nodiscard]] ErrorCode check_leader(Epoch asked_in = Epoch(-1)) const;

  // These are for the leader.
  // The batch has been admitted. A retry gives what its first copy gave.
  [[nodiscard]] ApiResult<Appended> append(BatchHeader header, Bytes& batch, bool needs_all);
  // Nothing while it may yet be committed. It may be after an error too.
  [[nodiscard]] std::optional<ErrorCode> outcome_of(Receipt receipt) const;
  void on_follower_fetch(const Leadership::Fetch& fetch);
  void delete_before(Offset offset);
  void review_isr();
  void withdraw_proposal();

  // For a follower: what its leader answered to a fetch from the log's end.
  [[nodiscard]] Result<> take(const FetchResponse::Partition& fetched);

 private:
  [[nodiscard]] Leadership::Facts facts() const;
  void advance_high_watermark();
  void stop_leading();
  void wake_all();
  [[nodiscard]] Result<> truncate(LogEnd leaders);

  Context& context_;
  PartitionId id_;
  std::string topic_;
  std::shared_ptr<PartitionLog> log_;
  Task on_proposal_;
  std::optional<NodeId> leader_;
  Epoch leader_epoch_{-1};
  std::optional<Leadership> leadership_;
  std::uint64_t reign_ = 0;
  Instant reigns_since_;
};

using PartitionPtr = std::shared_ptr<Partition>;

}  // namespace keelson::broker
