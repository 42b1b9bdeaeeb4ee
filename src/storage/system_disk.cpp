#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "storage/disk.h"

namespace keelson::storage {
namespace {

namespace fs = std::filesystem;

tl::unexpected<Error> cannot(std::string_view action, const Path& path,
                             std::error_code error = {errno, std::generic_category()}) {
  std::string_view remedy;
  if (error == std::errc::permission_denied) remedy = "; check its owner and mode";
  if (error == std::errc::no_space_on_device) remedy = "; free some space and start again";
  return fail("cannot {} {}: {}{}", action, path.string(), error.message(), remedy);
}

class Descriptor {
 public:
  Descriptor(const Path& path, int flags)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, 0644)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

class SystemFile final : public File {
 public:
  SystemFile(Path path, Descriptor descriptor, std::uint64_t size)
      : path_(std::move(path)), descriptor_(std::move(descriptor)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] std::optional<int> descriptor() const override { return descriptor_.number(); }
  [[nodiscard]] std::uint64_t truncations() const override { return truncations_; }

  [[nodiscard]] Result<Bytes> read(std::uint64_t position, std::size_t count) const override {
    Bytes bytes(count);
    for (std::size_t done = 0; done < count;) {
      const ssize_t got = TEMP_FAILURE_RETRY(::pread(
          descriptor_.number(), &bytes[done], count - done, static_cast<off_t>(position + done)));
      if (got < 0 && errno == EIO) return damage("the disk cannot read {}", path_.string());
      if (got < 0) return cannot("read", path_);
      if (got == 0) return damage("{} ends early, at byte {}", path_.string(), position + done);
      done += got;
    }
    return bytes;
  }

  Result<> append(ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(
          ::pwrite(descriptor_.number(), bytes.data(), bytes.size(), static_cast<off_t>(size_)));
      if (written < 0) return cannot("write to", path_);
      size_ += written;
      bytes = bytes.subspan(written);
    }
    return {};
  }

  Result<> truncate(std::uint64_t size) override {
    ++truncations_;
    if (::ftruncate(descriptor_.number(), static_cast<off_t>(size)) != 0) {
      return cannot("truncate", path_);
    }
    size_ = size;
    return {};
  }

  Result<> sync() override {
    if (::fdatasync(descriptor_.number()) == 0) return {};
    const auto failure = cannot("sync", path_);
    // Linux keeps the pages that it could not write, and calls them clean. The next process must
    // not find them there, and take them for durable.
    ::posix_fadvise(descriptor_.number(), 0, 0, POSIX_FADV_DONTNEED);
    return failure;
  }

 private:
  Path path_;
  Descriptor descriptor_;
  std::atomic<std::uint64_t> size_;
  std::atomic<std::uint64_t> truncations_ = 0;
};

struct SystemLock final : Lock {
  explicit SystemLock(Descriptor locked) : descriptor(std::move(locked)) {}
  Descriptor descriptor;
};

class SystemDisk final : public Disk {
 public:
  Result<std::unique_ptr<File>> open(const Path& path, Mode mode) override {
    const int access = mode == Mode::read ? O_RDONLY : O_RDWR;
    Descriptor descriptor(path, access | (mode == Mode::create ? O_CREAT | O_TRUNC : 0));
    struct stat status{};
    if (!descriptor.is_open() || ::fstat(descriptor.number(), &status) != 0) {
      return cannot("open", path);
    }
    return std::make_unique<SystemFile>(path, std::move(descriptor), status.st_size);
  }

  Result<bool> exists(const Path& path) override {
    std::error_code error;
    const bool found = fs::exists(path, error);
    if (error) return cannot("look at", path, error);
    return found;
  }

  Result<std::vector<std::string>> list(const Path& directory) override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error), end; entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) return cannot("list", directory, error);
    std::sort(names.begin(), names.end());
    return names;
  }

  Result<> rename(const Path& from, const Path& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) return cannot("rename", from);
    return {};
  }

  Result<> remove(const Path& path) override {
    std::error_code error;
    fs::remove_all(path, error);
    if (error) return cannot("remove", path, error);
    return {};
  }

  Result<> sync_directory(const Path& directory) override {
    const Descriptor descriptor(directory.empty() ? "." : directory, O_RDONLY | O_DIRECTORY);
    if (!descriptor.is_open() || ::fsync(descriptor.number()) != 0) {
      return cannot("sync", directory);
    }
    return {};
  }

  Result<> make_directory(const Path& directory) override {
    if (::mkdir(directory.c_str(), 0755) == 0 || errno == EEXIST) return {};
    return cannot("create", directory);
  }

  std::optional<fs::space_info> space(const Path& path) override {
    std::error_code error;
    const fs::space_info found = fs::space(path, error);
    return error ? std::nullopt : std::optional(found);
  }

  Result<std::unique_ptr<Lock>> try_lock(const Path& path) override {
    Descriptor descriptor(path, O_RDWR | O_CREAT);
    if (!descriptor.is_open()) return cannot("open", path);
    // Java takes a POSIX record lock, which flock() would not see. This kind conflicts with it.
    struct flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (::fcntl(descriptor.number(), F_OFD_SETLK, &whole_file) != 0) {
      if (errno == EAGAIN || errno == EACCES) return nullptr;
      return cannot("lock", path);
    }
    // Its holder may have removed it since we opened it, and then it would keep nobody out.
    struct stat locked{};
    if (::fstat(descriptor.number(), &locked) != 0) return cannot("lock", path);
    if (locked.st_nlink == 0) return nullptr;
    return std::make_unique<SystemLock>(std::move(descriptor));
  }
};

}  // namespace

Disk& system_disk() {
  static SystemDisk disk;
  return disk;
}

}  // namespace keelson::storage
