#pragma once

#include "base/bytes.h"
#include "base/ids.h"

namespace keelson::storage {

// Whether `tail`, the bytes from the first bad batch to the end of the newest segment, is what a
// crash in the middle of an append leaves. Such a tail was never synced, so nobody was promised it.
// When in doubt the answer is no: stopping loses nothing, but trimming may.
//
// `position` is where the tail starts in its file, and `expected` the offset that should be there.
[[nodiscard]] bool is_torn_tail(ByteView tail, std::uint64_t position, Offset expected);

}  // namespace keelson::storage
