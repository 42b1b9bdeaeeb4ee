// A snapshot of any contents is loaded and served.

#include "fuzz/metadata_files.h"
#include "storage/snapshot_file.h"
#include "storage/snapshot_source.h"

namespace keelson::fuzz {
namespace {

Result<> load(storage::Disk& disk, const storage::Path& path) {
  auto reader = TRY(storage::SnapshotReader::open(disk, path));
  metadata::Image image;
  while (const auto batch = TRY(reader.next())) TRY(replay(image, *batch));
  check_can_be_saved(image);
  return {};
}

Result<> serve(storage::Disk& disk, const storage::Path& path) {
  constexpr std::uint64_t piece_bytes = 97;
  const auto source = TRY(storage::SnapshotSource::open(disk, path));
  for (std::uint64_t at = 0; at < source.size(); at += piece_bytes) {
    TRY(source.read(at, std::min(piece_bytes, source.size() - at)));
  }
  return {};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  storage::MemoryDisk disk;
  const storage::Path path = directory / "snapshot";
  write_file(disk, path, {data, size});
  const bool servable = serve(disk, path).has_value();
  INVARIANT(!load(disk, path) || servable, "a snapshot of {} bytes loads, but is not served", size);
  return 0;
}

}  // namespace keelson::fuzz
