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

}  // namespace
}  // namespace keelson::storage
