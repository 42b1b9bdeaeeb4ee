#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/ids.h"
#include "base/time.h"

namespace keelson::raft {

// A time without a leader, as one node saw it. It is only ever reported, and decides nothing.
struct Vacancy {
  enum class Cause { start, crashed, silent, timeout, resigned, superseded };
  static constexpr std::array<std::string_view, 6> cause_names{"start",   "crashed",  "silent",
                                                               "timeout", "resigned", "superseded"};

  Cause cause = Cause::start;
  std::optional<NodeId> lost_leader;
  Instant since;

  // Such as "leader 3 refused connections".
  [[nodiscard]] std::string explain() const;
};

struct ElectionReport {
  Epoch epoch;
  NodeId winner;
  Vacancy vacancy;
  Duration took{};
};

}  // namespace keelson::raft
