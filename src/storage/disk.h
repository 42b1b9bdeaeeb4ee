#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"

namespace keelson::storage {

using Path = std::filesystem::path;

// An open file, for one thread at a time. It stays readable after its name is removed.
// Every error names the file.
class File {
 public:
  virtual ~File() = default;

  [[nodiscard]] virtual std::uint64_t size() const = 0;
  // Exactly `count` bytes, or an error.
  [[nodiscard]] virtual Result<Bytes> read(std::uint64_t position, std::size_t count) const = 0;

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
  [[nodiscard]] virtual Result<> rename(const Path& from, const Path& to) = 0;
  // Succeeds if there is no such file.
  [[nodiscard]] virtual Result<> remove(const Path& path) = 0;
  [[nodiscard]] virtual Result<> sync_directory(const Path& directory) = 0;
  // Makes the directory and its parents, durably.
  [[nodiscard]] virtual Result<> make_directories(const Path& directory) = 0;
  // Creates the file and takes the kind of lock that Java takes. Null if another process has it.
  [[nodiscard]] virtual Result<std::unique_ptr<Lock>> try_lock(const Path& path) = 0;
};

// The machine's file system.
Disk& system_disk();

[[nodiscard]] Result<Bytes> read_file(Disk& disk, const Path& path);

// Durably, and so that a crash leaves either the old contents or the new.
[[nodiscard]] Result<> replace_file(Disk& disk, const Path& path, ByteView contents);

}  // namespace keelson::storage
