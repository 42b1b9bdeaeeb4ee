#include "controller/fencing_times.h"

#include <algorithm>
#include <utility>

namespace keelson::controller {

void FencingTimes::follow(const metadata::Image& image, Timestamp time) {
  const auto before = std::exchange(brokers_, image.brokers);
  if (before == brokers_) return;
  std::erase_if(since_, [&](const auto& entry) {
    const metadata::Broker* broker = brokers_.find(entry.first);
    return broker == nullptr || !broker->fenced ||
           broker->broker_epoch != before.find(entry.first)->broker_epoch;
  });
  for (const auto& [id, broker] : brokers_) {
    if (broker.fenced) since_.try_emplace(id, time);
  }
}

Duration FencingTimes::fenced_for(NodeId broker, Timestamp now) const {
  const auto found = since_.find(broker);
  // The log's times are those of other machines' clocks.
  return found != since_.end() ? now - std::min(found->second, now) : Duration::zero();
}

}  // namespace keelson::controller
