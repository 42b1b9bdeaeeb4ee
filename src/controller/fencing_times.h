#pragma once

#include <map>

#include "base/ids.h"
#include "base/time.h"
#include "metadata/image.h"

namespace keelson::controller {

// Since when each broker has been fenced, by the log's timestamps. Every controller keeps this as
// it replays, since the image does not say.
class FencingTimes {
 public:
  // `image` is the state after a batch or a snapshot of that time.
  void follow(const metadata::Image& image, Timestamp time);

  // Zero if that is not known.
  [[nodiscard]] Duration fenced_for(NodeId broker, Timestamp now) const;

 private:
  decltype(metadata::Image::brokers) brokers_;
  std::map<NodeId, Timestamp> since_;
};

}  // namespace keelson::controller
