// A segment of any contents is surveyed, opened, read and replayed. The same bytes are then
// offered to a broker as a producer's batch.

#include "base/log.h"
#include "broker/log/validation.h"
#include "fuzz/metadata_files.h"
#include "storage/file_names.h"
#include "storage/log.h"

namespace keelson::fuzz {
namespace {

Result<> load(ByteView input, metadata::Image& image) {
  storage::MemoryDisk disk;
  write_file(disk, directory / storage::segment_name(Offset(0)), input);
  auto log = TRY(storage::Log::open(disk, TRY(storage::survey(disk, directory)), {}));
  for (Offset next; next < log.end();) {
    const auto batches = log.read(next, 200);
    INVARIANT(batches.has_value(), "the survey passed it, but {}", batches.error().message);
    for (const RecordBatch& batch : *batches) {
      if (!batch.is_control()) TRY(replay(image, batch));
      next = batch.end_offset();
    }
  }
  return {};
}

// What has been admitted once is sound, so it must be admitted again.
void produce(ByteView input) {
  Bytes batch(input.begin(), input.end());
  std::optional<BatchHeader> header = BatchHeader::read(batch);
  if (!header) return;
  header->seal(batch);  // The fuzzer would never guess a checksum.

  // A broker ignores the epoch that a producer sends, so that can choose the topic's configs.
  const auto choice = static_cast<std::uint32_t>(header->epoch.value);
  broker::LogConfig config{.compacts = (choice & 8) != 0, .log_append_time = (choice & 16) != 0};
  if (const auto codec = static_cast<Compression>(choice & 7); codec <= Compression::zstd) {
    config.compression = codec;
  }
  if (!broker::admit_batch(batch, config, Timestamp())) return;
  const ApiResult<BatchHeader> again = broker::admit_batch(batch, config, Timestamp());
  INVARIANT(again.has_value(), "it was admitted, but {}", again.error().message);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  log::set_level(log::Level::off);
  metadata::Image image;
  image.features.metadata_version = MetadataVersion::latest;
  if (load({data, size}, image)) check_can_be_saved(image);
  produce({data, size});
  return 0;
}

}  // namespace keelson::fuzz
