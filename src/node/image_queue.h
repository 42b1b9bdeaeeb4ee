#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "metadata/timeline.h"
#include "node/operation.h"

namespace keelson::node {

// What a leader has decided that is not yet committed: the image after each batch, and the
// operations that wait for it. Images share their unchanged parts, so this needs no undo log.
class ImageQueue {
 public:
  struct Entry {
    Offset end;
    std::size_t bytes = 0;
    metadata::Timeline timeline;
    std::vector<OperationPtr> waiting;
  };

  // Starts from the committed state, which ends at `end`. A long plan calls `on_progress` as it
  // goes.
  ImageQueue(metadata::Timeline timeline, Epoch epoch, Offset end, Task& on_progress)
      : epoch_(epoch),
        on_progress_(on_progress),
        proposed_{end, timeline},
        timeline_(std::move(timeline)),
        end_(end) {}

  [[nodiscard]] const metadata::Timeline& timeline() const { return timeline_; }
  [[nodiscard]] Offset end() const { return end_; }
  // No more should be decided until some of it commits.
  [[nodiscard]] bool full() const;
  [[nodiscard]] std::size_t unproposed_records() const { return end_ - proposed_.end; }

  // Fails with a refusal, and changes nothing, if the plan does not fit in batches. Fails with
  // UNKNOWN_SERVER_ERROR if a record cannot be replayed, and then rewind() must follow.
  [[nodiscard]] ApiResult<> add(const Operation::Plan& plan, Timestamp now);
  // Keeps the operation until all that was added so far commits. Gives it back if that is now.
  [[nodiscard]] OperationPtr await(OperationPtr operation);

  // The batches that were added since the last call.
  [[nodiscard]] std::vector<RecordBatch> propose();
  // Forgets those batches instead, and gives back their operations.
  [[nodiscard]] std::vector<OperationPtr> rewind();

  // The oldest entry, if `batch` is its batch.
  [[nodiscard]] std::optional<Entry> commit(const RecordBatch& batch);
  // Every waiting operation, oldest first. The queue is of no use afterwards.
  [[nodiscard]] std::vector<OperationPtr> abandon() &&;

 private:
  struct Point {
    Offset end;
    metadata::Timeline timeline;
  };

  [[nodiscard]] bool fits(std::size_t records, std::size_t bytes) const;
  void seal();
  [[nodiscard]] std::vector<OperationPtr> take_operations_after(Offset end);

  Epoch epoch_;
  Task& on_progress_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
  Point proposed_;

  metadata::Timeline timeline_;
  Offset end_;
  std::vector<RecordBatch> sealed_;
  std::optional<BatchBuilder> open_;  // Shared by as many operations as fit.
  std::vector<OperationPtr> waiting_for_open_;
};

}  // namespace keelson::node
