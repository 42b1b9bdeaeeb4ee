#pragma once

#include <optional>
#include <string>

#include "metadata/image.h"
#include "protocol/metadata_record.h"

namespace keelson::controller {

// What a record does, in words for an operator, and whom it concerns.
struct Change {
  std::string text;  // One line, with no secret.
  std::string topic;
  std::optional<std::int32_t> partition;
  NodeIds brokers;
};

// Nothing for a record that changes nothing, or that names a topic which `before` lacks.
std::optional<Change> narrate(const metadata::Image& before, const MetadataRecord& record);

}  // namespace keelson::controller
