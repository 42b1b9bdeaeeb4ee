#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "protocol/error_code.h"
#include "protocol/record_batch.h"

namespace keelson::broker {

// The latest batches of each idempotent producer in a log, by which a retry is known (KIP-98).
class ProducerState {
 public:
  struct Batch {
    std::int32_t last_sequence;
    std::int32_t offset_delta;
    Offset last_offset;
    Timestamp appended;  // By our clock, so that a producer of old records does not expire.
  };
  struct Producer {
    std::int16_t epoch = 0;
    std::vector<Batch> batches;  // Oldest first, and never none.
  };

  // From a `.snapshot` file. Nothing if it is not whole.
  static std::optional<ProducerState> decode(ByteView bytes);
  [[nodiscard]] Bytes encode() const;

  // Whether a leader may append the batch. Gives the first copy if this is a retry.
  [[nodiscard]] ApiResult<std::optional<Batch>> check(const BatchHeader& header,
                                                      bool must_start_at_zero) const;
  // For each batch of the log, in order.
  void note(const BatchHeader& header, Timestamp now);
  void forget_idle(Timestamp since);
  // False, with nothing changed, if that would leave a producer with no batch.
  [[nodiscard]] bool forget_from(Offset offset);

  [[nodiscard]] const std::map<std::int64_t, Producer>& producers() const { return producers_; }

 private:
  void add(std::int64_t id, std::int16_t epoch, const Batch& batch);

  std::map<std::int64_t, Producer> producers_;
};

}  // namespace keelson::broker
