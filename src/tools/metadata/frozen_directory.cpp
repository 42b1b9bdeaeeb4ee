#include "tools/metadata/frozen_directory.h"

#include "storage/file_names.h"

namespace keelson::tools {
namespace {

using storage::File;

tl::unexpected<Error> read_only() { return fail("a running node's files are only for reading"); }

class BorrowedFile final : public File {
 public:
  explicit BorrowedFile(const File& file) : file_(file) {}

  [[nodiscard]] std::uint64_t size() const override { return file_.size(); }
  [[nodiscard]] Result<Bytes> read(std::uint64_t position, std::size_t count) const override {
    return file_.read(position, count);
  }
  Result<> append(ByteView /*bytes*/) override { return read_only(); }
  Result<> truncate(std::uint64_t /*size*/) override { return read_only(); }
  Result<> sync() override { return read_only(); }

 private:
  const File& file_;
};

}  // namespace

// The names are listed before any size is taken. So each segment but the last was already closed,
// and the log already held all that a listed snapshot covers.
Result<std::unique_ptr<FrozenDirectory>> FrozenDirectory::freeze(Disk& disk,
                                                                 const Path& directory) {
  std::unique_ptr<FrozenDirectory> frozen(new FrozenDirectory(disk));
  if (!TRY(disk.exists(directory))) return frozen;
  frozen->names_ = TRY(disk.list(directory));
  for (const std::string& name : frozen->names_) {
    if (!storage::parse_segment_name(name) && !storage::parse_snapshot_name(name)) continue;
    frozen->held_[directory / name] = TRY(disk.open(directory / name, Mode::read));
  }
  return frozen;
}

Result<std::unique_ptr<File>> FrozenDirectory::open(const Path& path, Mode mode) {
  if (mode != Mode::read) return read_only();
  const auto held = held_.find(path);
  if (held == held_.end()) return disk_.open(path, mode);
  return std::make_unique<BorrowedFile>(*held->second);
}

Result<bool> FrozenDirectory::exists(const Path& path) {
  return held_.contains(path) ? true : disk_.exists(path);
}

Result<std::vector<std::string>> FrozenDirectory::list(const Path& /*directory*/) { return names_; }

Result<> FrozenDirectory::rename(const Path& /*from*/, const Path& /*to*/) { return read_only(); }
Result<> FrozenDirectory::remove(const Path& /*path*/) { return read_only(); }
Result<> FrozenDirectory::sync_directory(const Path& /*directory*/) { return read_only(); }
Result<> FrozenDirectory::make_directory(const Path& /*directory*/) { return read_only(); }
Result<std::unique_ptr<storage::Lock>> FrozenDirectory::try_lock(const Path& /*path*/) {
  return read_only();
}

}  // namespace keelson::tools
