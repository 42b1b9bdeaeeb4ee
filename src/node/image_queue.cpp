#include "node/image_queue.h"

#include <algorithm>
#include <iterator>

#include "base/invariant.h"

namespace keelson::node {
namespace {

constexpr std::size_t entries_max = 1024;
constexpr std::size_t bytes_max = 32 * mebibyte;

bool fits_one_batch(std::size_t records, std::size_t bytes) {
  constexpr std::size_t record_framing_max = 16;
  return records <= batch_records_max &&
         BatchHeader::size + bytes + (records * record_framing_max) <= batch_bytes_max;
}

// The values of a plan's records, back to back.
class Values {
 public:
  Values(const Operation::Plan& plan, MetadataVersion in_force) {
    bounds_.reserve(plan.records.size() + 1);
    bounds_.push_back(0);
    for (const MetadataRecord& record : plan.records) {
      write_metadata_record(out_, record, in_force);
      largest_ = std::max(largest_, out_.size() - bounds_.back());
      bounds_.push_back(out_.size());
    }
  }

  [[nodiscard]] ByteView operator[](std::size_t index) const {
    return out_.view().subspan(bounds_[index], bounds_[index + 1] - bounds_[index]);
  }
  [[nodiscard]] std::size_t bytes() const { return out_.size(); }
  [[nodiscard]] std::size_t largest() const { return largest_; }

 private:
  Writer out_;
  std::vector<std::size_t> bounds_;
  std::size_t largest_ = 0;
};

}  // namespace

bool ImageQueue::full() const { return entries_.size() >= entries_max || bytes_ >= bytes_max; }

ApiResult<> ImageQueue::add(const Operation::Plan& plan, Timestamp now) {
  const std::size_t count = plan.records.size();
  if (count == 0) return {};
  const Values values(plan,
                      timeline_.latest().metadata_version().value_or(MetadataVersion::latest));
  if (!(plan.atomic ? fits_one_batch(count, values.bytes())
                    : fits_one_batch(1, values.largest()))) {
    return fail(
        ErrorCode::policy_violation,
        "This needs {} records and {} bytes at once, but the limits are {} and {}. Split it "
        "into smaller requests.",
        count, values.bytes(), batch_records_max, batch_bytes_max);
  }

  if (plan.atomic && !fits(count, values.bytes())) seal();
  for (std::size_t i = 0; i < count; ++i) {
    if (!plan.atomic && !fits(1, values[i].size())) seal();
    if (!open_) open_.emplace(BatchBuilder::Kind::data, end_, epoch_, now);
    if (const Result<> applied = timeline_.apply(plan.records[i], end_); !applied) {
      return fail(ErrorCode::unknown_server_error,
                  "The controller made a record that it cannot replay: {}",
                  applied.error().message);
    }
    open_->add(std::nullopt, values[i]);
    end_ = end_ + 1;
  }
  return {};
}

bool ImageQueue::fits(std::size_t records, std::size_t bytes) const {
  return !open_ || fits_one_batch(open_->record_count() + records, open_->size() + bytes);
}

void ImageQueue::seal() {
  if (!open_) return;
  on_progress_();
  bytes_ += open_->size();
  entries_.push_back({end_, open_->size(), timeline_, std::exchange(waiting_for_open_, {})});
  sealed_.push_back(std::move(*open_).finish());
  open_.reset();
}

OperationPtr ImageQueue::await(OperationPtr operation) {
  if (!open_ && entries_.empty()) return operation;
  (open_ ? waiting_for_open_ : entries_.back().waiting).push_back(std::move(operation));
  return nullptr;
}

std::vector<RecordBatch> ImageQueue::propose() {
  seal();
  if (!sealed_.empty()) proposed_ = {end_, timeline_};
  return std::exchange(sealed_, {});
}

std::vector<OperationPtr> ImageQueue::rewind() {
  open_.reset();
  sealed_.clear();
  timeline_ = proposed_.timeline;
  end_ = proposed_.end;
  return take_operations_after(end_);
}

std::optional<ImageQueue::Entry> ImageQueue::commit(const RecordBatch& batch) {
  // In our epoch, data batches come only from this queue.
  if (entries_.empty() || batch.is_control() || batch.epoch() != epoch_) return {};
  INVARIANT(batch.end_offset() == entries_.front().end, "a batch ends at {}, but we ended it at {}",
            batch.end_offset(), entries_.front().end);
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  bytes_ -= entry.bytes;
  return entry;
}

std::vector<OperationPtr> ImageQueue::abandon() && { return take_operations_after(Offset(0)); }

std::vector<OperationPtr> ImageQueue::take_operations_after(Offset end) {
  std::vector<OperationPtr> taken;
  const auto first = std::ranges::upper_bound(entries_, end, {}, &Entry::end);
  for (auto entry = first; entry != entries_.end(); ++entry) {
    bytes_ -= entry->bytes;
    std::ranges::move(entry->waiting, std::back_inserter(taken));
  }
  entries_.erase(first, entries_.end());
  std::ranges::move(waiting_for_open_, std::back_inserter(taken));
  waiting_for_open_.clear();
  return taken;
}

}  // namespace keelson::node
