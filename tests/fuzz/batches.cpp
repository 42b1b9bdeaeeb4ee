// A segment of any contents is surveyed, opened, read and replayed.

#include "base/log.h"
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

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  log::set_level(log::Level::off);
  metadata::Image image;
  image.features.metadata_version = MetadataVersion::latest;
  if (load({data, size}, image)) check_can_be_saved(image);
  return 0;
}

}  // namespace keelson::fuzz
