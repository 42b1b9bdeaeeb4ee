#include "net/rate_meter.h"

#include <algorithm>

namespace keelson::net {

Duration RateMeter::record(Instant now, const Terms& terms) {
  using Seconds = std::chrono::duration<double>;
  const Seconds window = terms.window;
  const Seconds memory = std::min<Seconds>(window * terms.windows, 24h);
  while (!samples_.empty() && now - samples_.front().start >= memory) samples_.pop_front();
  if (samples_.empty() || now - samples_.back().start >= window) samples_.push_back({now});
  ++samples_.back().count;
  spent_at_ = now + std::chrono::ceil<Duration>(memory);

  double count = 0;
  for (const Sample& sample : samples_) count += static_cast<double>(sample.count);
  const Seconds span = std::max<Seconds>(now - samples_.front().start, memory - window);
  if (terms.per_second == 0) return terms.window;
  const Seconds excess = Seconds(count / terms.per_second) - span;
  return std::chrono::floor<Milliseconds>(std::clamp(excess, Seconds(0), window));
}

}  // namespace keelson::net
