#pragma once

#include <absl/functional/function_ref.h>

#include "metadata/image.h"
#include "protocol/metadata_record.h"

namespace keelson::metadata {

// Emits records that replay to an equal image, in the order of Kafka's snapshots. Equal images give
// the same records. A record does not outlive its call.
void write_image(const Image& image, absl::FunctionRef<void(const MetadataRecord&)> emit);

}  // namespace keelson::metadata
