#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/address.h"
#include "base/ids.h"
#include "metadata/image.h"

namespace keelson::broker {

// What a broker learns from its replica of the metadata log.
struct Metadata {
  metadata::Image image;
  std::vector<Uuid> removed_topics;  // Some of those whose removal was replayed since the last.
  LogEnd end;                        // Of what has been replayed.
  Epoch quorum_epoch;
  std::optional<Address> controller;  // The active one.
  std::size_t voters = 0;             // None, if the broker's settings hide a static quorum.
  std::int16_t kraft_version = 0;
};

}  // namespace keelson::broker
