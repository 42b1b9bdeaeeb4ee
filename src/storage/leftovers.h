#pragma once

#include "storage/disk.h"

namespace keelson::storage {

// Clears the folder of the metadata log of unfinished snapshots, and of the indexes that a Kafka
// controller keeps beside the segments. We do not maintain those, and Kafka would trust stale ones
// when it gets the directory back; absent ones it rebuilds.
[[nodiscard]] Result<> remove_leftovers(Disk& disk, const Path& directory);

}  // namespace keelson::storage
