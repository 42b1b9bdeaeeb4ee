#include "storage/disk.h"

namespace keelson::storage {

Result<> Disk::make_directories(const Path& directory) {
  if (directory.empty() || TRY(exists(directory))) return {};
  TRY(make_directories(directory.parent_path()));
  TRY(make_directory(directory));
  return sync_directory(directory.parent_path());
}

Result<Bytes> read_file(Disk& disk, const Path& path) {
  const auto file = TRY(disk.open(path, Disk::Mode::read));
  return file->read(0, file->size());
}

Result<> replace_file(Disk& disk, const Path& path, ByteView contents) {
  const Path draft = path.string() + ".tmp";
  const auto file = TRY(disk.open(draft, Disk::Mode::create));
  TRY(file->append(contents));
  TRY(file->sync());
  TRY(disk.rename(draft, path));
  return disk.sync_directory(path.parent_path());
}

}  // namespace keelson::storage
