#pragma once

#include "broker/group/journal.h"
#include "broker/replica/partition.h"

namespace keelson::broker {

// The journal of one reign as the partition's leader.
class PartitionJournal final : public Journal {
 public:
  using Visitor = absl::FunctionRef<void(ByteView key, std::optional<ByteView> value)>;

  PartitionJournal(Context& context, PartitionPtr partition);

  [[nodiscard]] bool is_current() const { return partition_->reign() == reign_; }
  // Reads on through the log for a while. Returns whether it has reached the end.
  [[nodiscard]] Result<bool> replay_some(Visitor visit);

  ErrorCode append(std::span<const Entry> entries) override;
  void when_committed(Callback<ErrorCode> done) override;

 private:
  Context& context_;
  PartitionPtr partition_;
  std::uint64_t reign_;
  Offset replayed_;
};

}  // namespace keelson::broker
