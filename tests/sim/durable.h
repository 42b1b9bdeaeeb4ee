#pragma once

// What a loss of power would leave on a disk, read without the code that is under test.

#include <vector>

#include "protocol/record_batch.h"
#include "storage/testing/memory_disk.h"

namespace keelson::sim {

// Whether files that were set aside as damaged count, as they were when they were written.
enum class Aside : bool { ignored, counted };

std::vector<RecordBatch> durable_batches_at(const storage::MemoryDisk& disk, Offset base,
                                            Aside aside);

// The batch itself, or a snapshot that covers it.
bool holds_durably(const storage::MemoryDisk& disk, const RecordBatch& batch, Aside aside);

}  // namespace keelson::sim
