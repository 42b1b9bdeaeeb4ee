#include <unistd.h>

#include <gtest/gtest.h>

#include "storage/disk.h"

namespace keelson::storage {
namespace {

TEST(SystemDisk, ARangeIsStaleOnceItsFileHasBeenTruncated) {
  const Path path = Path(testing::TempDir()) / fmt::format("keelson-{}", getpid());
  const std::shared_ptr<File> file = system_disk().open(path, Disk::Mode::create).value();
  ASSERT_TRUE(system_disk().remove(path));
  ASSERT_TRUE(file->append(Bytes(10)));
  const FileRange range{file, 0, 10};
  ASSERT_TRUE(file->append(Bytes(10)));
  EXPECT_FALSE(range.is_stale());

  ASSERT_TRUE(file->truncate(5));
  ASSERT_TRUE(file->append(Bytes(15)));
  EXPECT_TRUE(range.is_stale());
  EXPECT_FALSE((FileRange{file, 0, 10}).is_stale());
}

TEST(SystemDisk, ALockFileThatWasRemovedOnceOpenGivesNoLock) {
  const Path path = Path(testing::TempDir()) / fmt::format("keelson-{}.lock", getpid());
  const auto file = system_disk().open(path, Disk::Mode::create).value();
  const Path as_opened = fmt::format("/proc/self/fd/{}", file->descriptor().value());
  EXPECT_NE(system_disk().try_lock(as_opened).value(), nullptr);
  ASSERT_TRUE(system_disk().remove(path));
  EXPECT_EQ(system_disk().try_lock(as_opened).value(), nullptr);
}

}  // namespace
}  // namespace keelson::storage
