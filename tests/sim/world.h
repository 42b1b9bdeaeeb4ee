#pragma once

#include "sim/network.h"
#include "sim/scheduler.h"
#include "sim/story.h"

namespace keelson::sim {

// What every machine and client shares.
struct World {
  explicit World(std::uint64_t seed, bool aloud = false)
      : scheduler(seed), story(scheduler, aloud) {}

  Scheduler scheduler;
  Story story;
  Network network{scheduler, story};
};

}  // namespace keelson::sim
