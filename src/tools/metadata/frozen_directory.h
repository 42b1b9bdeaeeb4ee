#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "storage/disk.h"

namespace keelson::tools {

// A disk on which the log of a running node stands still: its segments and snapshots are held open,
// at the sizes that they had, whatever is appended, rolled or deleted afterwards. It cannot write.
class FrozenDirectory final : public storage::Disk {
 public:
  using Path = storage::Path;

  // Fails if a file goes before it is open. The disk must outlive the result.
  static Result<std::unique_ptr<FrozenDirectory>> freeze(Disk& disk, const Path& directory);

  Result<std::unique_ptr<storage::File>> open(const Path& path, Mode mode) override;
  Result<bool> exists(const Path& path) override;
  Result<std::vector<std::string>> list(const Path& directory) override;

  Result<> rename(const Path& from, const Path& to) override;
  Result<> remove(const Path& path) override;
  Result<> sync_directory(const Path& directory) override;
  Result<> make_directory(const Path& directory) override;
  Result<std::unique_ptr<storage::Lock>> try_lock(const Path& path) override;

 private:
  explicit FrozenDirectory(Disk& disk) : disk_(disk) {}

  Disk& disk_;
  std::map<Path, std::unique_ptr<storage::File>> held_;
  std::vector<std::string> names_;
};

// A running node may delete a file as we open it, or cut its log back as we read. That looks like
// damage, but does not look the same a second time.
template <class Read, class FaultsOf>
auto read_until_settled(Read read, FaultsOf faults_of) {
  constexpr int readings_max = 5;
  std::vector<std::string> earlier;
  for (int readings = 1;; ++readings) {
    auto reading = read();
    std::vector<std::string> faults = std::invoke(faults_of, reading);
    if (faults.empty() || faults == earlier || readings == readings_max) return reading;
    earlier = std::move(faults);
  }
}

}  // namespace keelson::tools
