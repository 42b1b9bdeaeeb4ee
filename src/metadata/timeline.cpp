#include "metadata/timeline.h"

#include "metadata/replay.h"

namespace keelson::metadata {

Result<> Timeline::apply(const MetadataRecord& record, Offset offset) {
  if (std::holds_alternative<BeginTransactionRecord>(record)) {
    if (in_transaction()) return fail("a transaction begins inside another at offset {}", offset);
    before_transaction_ = latest_;
    return {};
  }
  const bool aborts = std::holds_alternative<AbortTransactionRecord>(record);
  if (aborts || std::holds_alternative<EndTransactionRecord>(record)) {
    if (!before_transaction_)
      return fail("a transaction that never began ends at offset {}", offset);
    if (aborts) latest_ = *std::move(before_transaction_);
    before_transaction_.reset();
    return {};
  }
  return replay(latest_, record, offset);
}

}  // namespace keelson::metadata
