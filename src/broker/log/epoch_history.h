#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"

namespace keelson::broker {

// Where each leader epoch starts in a log, by which replicas find where they part (KIP-101).
class EpochHistory {
 public:
  // From the file leader-epoch-checkpoint.
  static std::optional<EpochHistory> parse(std::string_view text);
  [[nodiscard]] std::string to_text() const;

  // A batch of `epoch` has been appended to a log that ended at `start`.
  void note(Epoch epoch, Offset start);
  void forget_from(Offset offset);
  void forget_before(Offset offset);

  [[nodiscard]] std::optional<Epoch> latest() const;
  [[nodiscard]] std::optional<Epoch> at(Offset offset) const;
  // The newest epoch up to `epoch`, and its end. If there is none, `epoch` and the log's start.
  [[nodiscard]] LogEnd end_of(Epoch epoch, Offset log_end) const;

 private:
  struct Start {
    Epoch epoch;
    Offset offset;
  };

  std::vector<Start> starts_;
};

}  // namespace keelson::broker
