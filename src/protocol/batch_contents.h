#pragma once

// The records of any batch, as producers write them: compressed, with headers and with gaps.

#include <optional>

#include <absl/functional/function_ref.h>

#include "protocol/compression.h"
#include "protocol/record_batch.h"

namespace keelson {

// Every batch is decompressed whole, so this bounds the memory and the time that one can take.
inline constexpr std::size_t decompressed_bytes_max = 128 * mebibyte;

// Views into a batch.
struct DataRecord : RecordView {
  ByteView payload;  // The key, the value and the headers, as they are encoded.
};

// `batch` is whole, and `header` is its own. A record lasts as long as the call that gets it. An
// error may come after some have been visited.
ApiResult<> for_each_record(const BatchHeader& header, ByteView batch,
                            absl::FunctionRef<void(const DataRecord&)> visit);
// The same, but it ends at the first error of `visit`.
ApiResult<> try_each_record(const BatchHeader& header, ByteView batch,
                            absl::FunctionRef<ApiResult<>(const DataRecord&)> visit);

// Makes a batch like another, from some or all of its records. Its offsets and its producer's
// sequence numbers stay, even if it is left with no record.
class BatchRewriter {
 public:
  explicit BatchRewriter(BatchHeader header);

  void add(const DataRecord& record);
  [[nodiscard]] Bytes finish(Compression codec, std::optional<int> level = std::nullopt) &&;

 private:
  BatchHeader header_;
  Writer records_;
};

}  // namespace keelson
