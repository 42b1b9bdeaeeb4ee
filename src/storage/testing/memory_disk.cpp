#include "storage/testing/memory_disk.h"

#include <algorithm>

#include "base/invariant.h"

namespace keelson::storage {
namespace {

constexpr std::size_t sector_bytes = 512;
constexpr std::string_view limbo = "removed";  // No path of a caller's is relative.

void cut_and_append(Bytes& file, std::size_t kept, ByteView bytes) {
  file.resize(kept);
  file.insert(file.end(), bytes.begin(), bytes.end());
}

// Either the file ends early, or it has its full size and its last sectors were never written.
void tear(Bytes& file, std::size_t kept, ByteView bytes, Random& random) {
  cut_and_append(file, kept, bytes.first(random.below(bytes.size())));
  if (random.below(2) == 0) return;
  file.resize(std::max(kept, file.size() / sector_bytes * sector_bytes));
  file.resize(kept + bytes.size());
}

void lose_sectors(Bytes& file, std::size_t from, Random& random) {
  while (from < file.size()) {
    const std::size_t to = std::min(file.size(), from - (from % sector_bytes) + sector_bytes);
    if (random.below(2) == 0) std::fill_n(&file[from], to - from, 0);
    from = to;
  }
}

void apply_changes(auto& names, const auto& changed) {
  for (const auto& [name, inode] : changed)
    inode ? void(names[name] = inode) : void(names.erase(name));
}

struct MemoryLock final : Lock {
  std::shared_ptr<int> token = std::make_shared<int>();
};

}  // namespace

class MemoryDisk::OpenFile final : public File {
 public:
  OpenFile(MemoryDisk& disk, std::shared_ptr<Inode> inode)
      : disk_(disk), inode_(std::move(inode)) {}

  [[nodiscard]] std::uint64_t size() const override { return inode_->contents.size(); }

  [[nodiscard]] Result<Bytes> read(std::uint64_t position, std::size_t count) const override {
    if (position + count > size()) return fail("a read passes the end of its file");
    const ByteView part = ByteView(inode_->contents).subspan(position, count);
    Bytes bytes(part.begin(), part.end());
    for (const auto& [at, bits] : inode_->flips) {
      if (at - position < count) bytes[at - position] ^= bits;
    }
    return bytes;
  }

  Result<> append(ByteView bytes) override {
    const std::size_t fitting = std::min(bytes.size(), disk_.room_.value_or(bytes.size()));
    if (disk_.room_) *disk_.room_ -= fitting;
    if (fitting > 0) TRY(write(size(), bytes.first(fitting)));
    if (fitting < bytes.size()) return fail("the disk is full");
    return {};
  }
  Result<> truncate(std::uint64_t size) override { return write(size, {}); }

  Result<> sync() override {
    INVARIANT(!sync_failed_, "a sync after one that failed");
    TRY(disk_.spend_change());
    if (!inode_->unsynced.empty() && std::exchange(disk_.fail_a_sync_, false)) {
      sync_failed_ = true;
      inode_->unsynced.clear();
      inode_->contents = inode_->durable;
      return fail("the disk has failed to sync");
    }
    for (const Write& write : inode_->unsynced)
      cut_and_append(inode_->durable, write.kept, write.bytes);
    inode_->unsynced.clear();
    ++disk_.file_syncs_;
    return {};
  }

 private:
  Result<> write(std::size_t kept, ByteView bytes) {
    INVARIANT(!sync_failed_, "a write after a sync that failed");
    TRY(disk_.spend_change());
    inode_->flips.erase(inode_->flips.lower_bound(kept), inode_->flips.end());
    cut_and_append(inode_->contents, kept, bytes);
    inode_->unsynced.push_back({kept, Bytes(bytes.begin(), bytes.end())});
    return {};
  }

  MemoryDisk& disk_;
  std::shared_ptr<Inode> inode_;
  bool sync_failed_ = false;
};

Result<std::unique_ptr<File>> MemoryDisk::open(const Path& path, Mode mode) {
  if (mode == Mode::create && !names_.contains(path) && directories_.contains(path.parent_path())) {
    TRY(spend_change());
    change_names(path.parent_path(), {{path, std::make_shared<Inode>()}});
  }
  const auto found = names_.find(path);
  if (found == names_.end()) return fail("cannot open {}: there is no such file", path.string());
  auto file = std::make_unique<OpenFile>(*this, found->second);
  if (mode == Mode::create && file->size() > 0) TRY(file->truncate(0));
  return file;
}

Result<bool> MemoryDisk::exists(const Path& path) {
  return names_.contains(path) || directories_.contains(path);
}

Result<std::vector<std::string>> MemoryDisk::list(const Path& directory) {
  if (!directories_.contains(directory)) return fail("cannot list {}", directory.string());
  std::set<std::string> found;
  const auto add = [&](const Path& path) {
    if (path.parent_path() == directory && path != directory) found.insert(path.filename());
  };
  for (const auto& [name, inode] : names_) add(name);
  for (const std::string& name : directories_) add(name);
  return std::vector(found.begin(), found.end());
}

Result<> MemoryDisk::rename(const Path& from, const Path& to) {
  if (!TRY(exists(from))) return fail("cannot rename {}", from.string());
  TRY(spend_change());
  if (directories_.contains(from)) {
    move_directory(from, to);
    unsynced_moves_.push_back({to.parent_path(), from, to});
    return {};
  }
  change_names(to.parent_path(), {{from, nullptr}, {to, names_.at(from)}});
  return {};
}

Result<> MemoryDisk::remove(const Path& path) {
  TRY(spend_change());
  if (directories_.contains(path)) {
    const Path hidden = Path(limbo) / fmt::to_string(++removals_);
    move_directory(path, hidden);
    unsynced_moves_.push_back({path.parent_path(), path, hidden});
    return {};
  }
  change_names(path.parent_path(), {{path, nullptr}});
  return {};
}

Result<> MemoryDisk::sync_directory(const Path& directory) {
  TRY(spend_change());
  std::erase_if(unsynced_names_, [&](const NameChange& change) {
    if (change.directory == directory.native()) apply_changes(durable_names_, change.names);
    return change.directory == directory.native();
  });
  std::erase_if(unsynced_moves_, [&](const Move& move) {
    if (move.parent == directory) settle(move);
    return move.parent == directory;
  });
  return {};
}

Result<> MemoryDisk::make_directory(const Path& directory) {
  if (directories_.insert(directory).second) {
    unsynced_moves_.push_back({directory.parent_path(), {}, directory});
  }
  return {};
}

// It stays if a later change that has survived rests on it.
void MemoryDisk::undo(const Move& move) {
  if (!directories_.contains(move.to) || directories_.contains(move.from)) return settle(move);
  move_directory(move.to, move.from);
}

void MemoryDisk::settle(const Move& move) {
  if (move.to.parent_path() == limbo) move_directory(move.to, {});
}

void MemoryDisk::move_directory(const Path& from, const Path& to) {
  const auto move_names = [&](Names& names) {
    const std::string prefix = from / "";
    for (auto at = names.lower_bound(prefix); at != names.end() && at->first.starts_with(prefix);) {
      if (!to.empty()) names[to / at->first.substr(prefix.size())] = at->second;
      at = names.erase(at);
    }
  };
  move_names(names_);
  move_names(durable_names_);
  for (NameChange& change : unsynced_names_) {
    move_names(change.names);
    if (change.directory == from.native()) change.directory = to;
  }
  directories_.erase(from);
  if (!to.empty()) directories_.insert(to);
}

Result<std::unique_ptr<Lock>> MemoryDisk::try_lock(const Path& path) {
  if (!locks_[path].expired()) return nullptr;
  TRY(open(path, Mode::create));
  auto lock = std::make_unique<MemoryLock>();
  locks_[path] = lock->token;
  return lock;
}

void MemoryDisk::lose_power(Random& random, bool in_any_order) {
  for (const NameChange& change : std::exchange(unsynced_names_, {})) {
    if (random.below(2) == 0) apply_changes(durable_names_, change.names);
  }
  for (; !unsynced_moves_.empty(); unsynced_moves_.pop_back()) {
    random.below(2) == 0 ? undo(unsynced_moves_.back()) : settle(unsynced_moves_.back());
  }
  names_ = durable_names_;
  for (const auto& [name, inode] : names_) {
    const bool only_grew = std::ranges::all_of(
        inode->unsynced, [&](const Write& write) { return write.kept >= inode->durable.size(); });
    if (in_any_order && only_grew) {
      lose_sectors(inode->contents, inode->durable.size(), random);
      inode->durable = inode->contents;
      inode->unsynced.clear();
    }
    const std::size_t whole = random.below(inode->unsynced.size() + 1);
    for (std::size_t i = 0; i < inode->unsynced.size() && i <= whole; ++i) {
      const Write& write = inode->unsynced[i];
      i < whole ? cut_and_append(inode->durable, write.kept, write.bytes)
                : tear(inode->durable, write.kept, write.bytes, random);
    }
    inode->unsynced.clear();
    inode->contents = inode->durable;
  }
}

void MemoryDisk::flip(std::string_view path, std::size_t position, std::uint8_t bits) {
  Inode& inode = *durable_names_.at(std::string(path));
  if (inode.unsynced.empty() || inode.unsynced.front().kept > position)
    inode.flips[position] = bits;
}

void MemoryDisk::overwrite(const Path& path, const Bytes& contents) {
  *names_.at(path) = {contents, contents};
}

std::vector<MemoryDisk::DurableFile> MemoryDisk::durable_files() const {
  std::vector<DurableFile> files;
  for (const auto& [name, inode] : durable_names_) files.push_back({name, inode->durable});
  return files;
}

Result<> MemoryDisk::spend_change() {
  if (changes_left_ == 0) return fail("the disk has failed");
  if (changes_left_) --*changes_left_;
  return {};
}

void MemoryDisk::change_names(const Path& directory, Names changed) {
  apply_changes(names_, changed);
  unsynced_names_.push_back({directory, std::move(changed)});
}

}  // namespace keelson::storage
