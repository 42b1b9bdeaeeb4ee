#include "raft/leader_watch.h"

#include <algorithm>

namespace keelson::raft {

std::string_view to_string(Suspicion suspicion) {
  switch (suspicion) {
    case Suspicion::silent:
      return "has gone silent";
    case Suspicion::overdue:
      return "has not answered within the fetch timeout";
    case Suspicion::crashed:
      return "refuses connections";
    case Suspicion::resigned:
      break;
  }
  return "has resigned";
}

void LeaderWatch::asked(Instant now) {
  if (!silent_since_) silent_since_ = now;
}

void LeaderWatch::receiving(Instant now) {
  if (silent_since_) silent_since_ = now;
}

void LeaderWatch::answered(Instant asked_at, Instant now) {
  last_answer_ = now;
  ever_answered_ = true;
  silent_since_.reset();
  if (suspicion_ != Suspicion::resigned || asked_at > resigned_at_) suspicion_.reset();
}

void LeaderWatch::excuse(Duration pause) {
  if (silent_since_) *silent_since_ += pause;
}

void LeaderWatch::suspect(Suspicion suspicion, Instant now) {
  if (suspicion == Suspicion::resigned) resigned_at_ = now;
  suspicion_ = std::max(suspicion_.value_or(suspicion), suspicion);
}

Duration Patience::Fading::at(Instant now) const {
  return Duration(value.count() >> std::min<std::int64_t>((now - since) / half_life, 62));
}

Duration Patience::at(Instant now) const {
  constexpr Duration least = 250ms;
  return std::max({least, fetch_beat + (3 * round_trip(now)), raised_.at(now)});
}

void Patience::observe_round_trip(Duration sample, Instant now) {
  // One long stall should not buy a dead leader seconds.
  sample = std::min(sample, at(now));
  if (sample >= round_trip(now)) round_trip_ = {round_trip_.half_life, sample, now};
}

void Patience::was_too_short(Instant now) {
  constexpr Duration most = 1min;
  raised_ = {raised_.half_life, std::min(2 * at(now), most), now};
}

}  // namespace keelson::raft
