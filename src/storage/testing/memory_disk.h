#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/random.h"
#include "storage/disk.h"

namespace keelson::storage {

// A disk that keeps no more than POSIX promises. For one thread.
class MemoryDisk final : public Disk {
 public:
  Result<std::unique_ptr<File>> open(const Path& path, Mode mode) override;
  Result<bool> exists(const Path& path) override;
  Result<std::vector<std::string>> list(const Path& directory) override;
  Result<> rename(const Path& from, const Path& to) override;
  Result<> remove(const Path& path) override;
  Result<> sync_directory(const Path& directory) override;
  Result<> make_directory(const Path& directory) override;
  Result<std::unique_ptr<Lock>> try_lock(const Path& path) override;

  // Each file keeps a prefix of its unsynced writes, the last perhaps torn, and each directory any
  // subset of its unsynced changes. With `in_any_order`, a file may instead lose any of the sectors
  // that it has grown by. Files must be opened again afterwards.
  void lose_power(Random& random, bool in_any_order = false);

  // After `count` more changes or syncs, every one fails; nothing means never.
  void fail_after(std::optional<int> count) { changes_left_ = count; }
  [[nodiscard]] bool has_failed() const { return changes_left_ == 0; }

  // The next sync of a file with unsynced writes fails, and they are lost.
  void fail_a_sync(bool fail) { fail_a_sync_ = fail; }
  // Files may grow by only so much more. Nothing means without limit.
  void leave_room(std::optional<std::size_t> bytes) { room_ = bytes; }
  // From now on that byte reads wrongly, although durable_files() shows it as it was written.
  void flip(std::string_view path, std::size_t position, std::uint8_t bits);

  // Overwrites a file in place, as damage does.
  void overwrite(const Path& path, const Bytes& contents);

  // What any loss of power would leave, in the order of the paths. Valid until the next change.
  struct DurableFile {
    std::string_view path;
    ByteView contents;
  };
  [[nodiscard]] std::vector<DurableFile> durable_files() const;
  [[nodiscard]] int file_syncs() const { return file_syncs_; }

 private:
  class OpenFile;
  struct Write {
    std::size_t kept;  // The file is cut to this size, and then the bytes are appended.
    Bytes bytes;
  };
  struct Inode {
    Bytes contents;
    Bytes durable;
    std::vector<Write> unsynced;
    std::map<std::size_t, std::uint8_t> flips;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;
  struct NameChange {
    std::string directory;
    Names names;  // Changed together. Null removes a name.
  };

  // A directory that was made has no `from`. One that was removed waits out of sight at `to`.
  struct Move {
    Path parent;
    Path from;
    Path to;
  };

  [[nodiscard]] Result<> spend_change();
  void undo(const Move& move);
  void settle(const Move& move);
  // An empty `to` removes it.
  void move_directory(const Path& from, const Path& to);
  void change_names(const Path& directory, Names changed);

  Names names_;
  Names durable_names_;
  std::vector<NameChange> unsynced_names_;
  std::set<std::string> directories_{"/"};
  std::vector<Move> unsynced_moves_;
  int removals_ = 0;
  std::map<std::string, std::weak_ptr<int>> locks_;
  std::optional<int> changes_left_;
  bool fail_a_sync_ = false;
  std::optional<std::size_t> room_;
  int file_syncs_ = 0;
};

}  // namespace keelson::storage
