#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/frame.h"

namespace keelson::storage {

using Path = std::filesystem::path;

// An open file. One thread at a time may change it, while others read or sync it. It stays readable
// after its name is removed. Every error names the file.
class File : public ReadableFile {
 public:
  [[nodiscard]] virtual std::uint64_t size() const = 0;

  // Neither is durable before sync().
  [[nodiscard]] virtual Result<> append(ByteView bytes) = 0;
  [[nodiscard]] virtual Result<> truncate(std::uint64_t size) = 0;
  [[nodiscard]] virtual Result<> sync() = 0;
};

// Held for as long as it lives.
class Lock {
 public:
  virtual ~Lock() = default;
};

// The little that we need of a file system, so that tests can stand in one that loses data.
// Any thread may call it. A new, renamed or removed name is not durable before sync_directory().
class Disk {
 public:
  enum class Mode {
    read,
    update,  // The file must exist.
    create,  // Empties a file that exists.
  };

  virtual ~Disk() = default;

  [[nodiscard]] virtual Result<std::unique_ptr<File>> open(const Path& path, Mode mode) = 0;
  [[nodiscard]] virtual Result<bool> exists(const Path& path) = 0;
  // The names in a directory, sorted.
  [[nodiscard]] virtual Result<std::vector<std::string>> list(const Path& directory) = 0;
  // Of a file or a directory.
  [[nodiscard]] virtual Result<> rename(const Path& from, const Path& to) = 0;
  // A file, or a directory with all that it holds. Succeeds if there is none.
  [[nodiscard]] virtual Result<> remove(const Path& path) = 0;
  [[nodiscard]] virtual Result<> sync_directory(const Path& directory) = 0;
  // Its parent must exist. Succeeds if it does too.
  [[nodiscard]] virtual Result<> make_directory(const Path& directory) = 0;
  // Makes the directory and its parents, durably.
  [[nodiscard]] Result<> make_directories(const Path& directory);
  // Of the file system that holds the path, if it can tell.
  [[nodiscard]] virtual std::optional<std::filesystem::space_info> space(const Path& /*path*/) {
    return std::nullopt;
  }
  // Creates the file and takes the kind of lock that Java takes. Null if another process has it.
  [[nodiscard]] virtual Result<std::unique_ptr<Lock>> try_lock(const Path& path) = 0;
};

// The machine's file system.
Disk& system_disk();

[[nodiscard]] Result<Bytes> read_file(Disk& disk, const Path& path);

// Durably, and so that a crash leaves either the old contents or the new.
[[nodiscard]] Result<> replace_file(Disk& disk, const Path& path, ByteView contents);

}  // namespace keelson::storage
