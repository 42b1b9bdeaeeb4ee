#pragma once

#include "base/error.h"
#include "base/ids.h"
#include "metadata/image.h"
#include "protocol/metadata_record.h"

namespace keelson::metadata {

// Applies the record at `offset`; for a snapshot's records, pass the last offset that it covers.
//
// Fails, with the image unchanged, on what would halt a Java controller. That includes transaction
// markers, which have no place in a snapshot: the log is replayed through a Timeline.
Result<> replay(Image& image, const MetadataRecord& record, Offset offset);

}  // namespace keelson::metadata
