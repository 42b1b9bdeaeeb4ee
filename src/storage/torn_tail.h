#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "base/ids.h"

namespace keelson::storage {

// From the first bad batch to the end of the newest segment.
struct Tail {
  ByteView bytes;
  std::uint64_t position = 0;  // In its file.
  Offset expected;             // The offset that should be there.
  // The commit marker shows that little or none of it can have been acknowledged.
  bool recent = false;
};

// Whether a crash in the middle of an append can leave this. Then it was never synced, and nobody
// was promised it. A recent tail may also have holes, or be whatever the disk held before.
[[nodiscard]] bool is_torn(const Tail& tail);

}  // namespace keelson::storage
