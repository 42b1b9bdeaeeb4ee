#include "storage/data_directories.h"

#include <gtest/gtest.h>

#include "storage/meta_properties.h"
#include "storage/testing/memory_disk.h"

namespace keelson::storage {
namespace {

class DataDirectoriesTest : public ::testing::Test {
 protected:
  DataDirectoriesTest() {
    format("/meta", {"a cluster", NodeId(1), Uuid{1, 1}});
    format("/data", {"a cluster", NodeId(1), Uuid{2, 2}});
  }

  void format(const Path& path, const MetaProperties& meta) {
    ASSERT_TRUE(disk_.make_directories(path));
    ASSERT_TRUE(write_meta_properties(disk_, path, meta));
  }

  void write(std::string_view text) {
    ASSERT_TRUE(replace_file(disk_, "/meta/meta.properties", bytes_of(text)));
  }

  void expect_refusal(std::string_view cause) {
    const auto opened = DirectoryClaim::take(disk_, config_);
    ASSERT_FALSE(opened) << cause;
    EXPECT_NE(opened.error().message.find(cause), std::string::npos) << opened.error().message;
  }

  MemoryDisk disk_;
  config::NodeConfig config_{
      .node_id = NodeId(1), .log_dirs = {"/data", "/meta/"}, .metadata_log_dir = "/meta"};
};

TEST_F(DataDirectoriesTest, HoldsTheLockWhileItLives) {
  {
    const auto claim = DirectoryClaim::take(disk_, config_).value();
    const DataDirectories& opened = claim->directories();
    EXPECT_EQ(opened.cluster_id, "a cluster");
    EXPECT_EQ(opened.directory_id, (Uuid{1, 1}));
    EXPECT_EQ(opened.metadata_dir, "/meta");
    expect_refusal("locked");
  }
  EXPECT_TRUE(DirectoryClaim::take(disk_, config_));
}

TEST_F(DataDirectoriesTest, AGeneratedIdSurvivesAPowerCut) {
  write("#\n#Mon Jan 01 00:00:00 UTC 2024\nnode.id=1\nversion=1\ncluster.id=a cluster\n");
  const auto claim = DirectoryClaim::take(disk_, config_, Random(1)).value();
  ASSERT_TRUE(claim->confirm());
  const Uuid id = claim->directories().directory_id;
  EXPECT_FALSE(id.is_reserved());
  Random random(2);
  disk_.lose_power(random);
  EXPECT_EQ(read_data_directories(disk_, config_, random).value().directory_id, id);
}

TEST_F(DataDirectoriesTest, AClaimThatIsNotConfirmedLeavesNoTrace) {
  write("node.id=1\nversion=1\ncluster.id=a cluster\n");
  ASSERT_TRUE(DirectoryClaim::take(disk_, config_));
  EXPECT_EQ(disk_.list("/meta").value(), std::vector<std::string>{"meta.properties"});
  EXPECT_FALSE(read_meta_properties(disk_, "/meta").value()->directory_id);
}

TEST_F(DataDirectoriesTest, RefusesDirectoriesThatAreNotThisNodes) {
  config_.log_dirs = {"/other"};
  expect_refusal("/other is not formatted");
  format("/other", {"a cluster", NodeId(2)});
  expect_refusal("formatted for node 2");
  format("/other", {"another", NodeId(1)});
  expect_refusal("to cluster \"another\"");
  format("/other", {"a cluster", NodeId(1), Uuid{1, 1}});
  expect_refusal("same directory.id");
  format("/other", {"a cluster", NodeId(1)});
  ASSERT_TRUE(disk_.make_directories("/other/__cluster_metadata-0"));
  expect_refusal("metadata.log.dir=/other");
}

TEST_F(DataDirectoriesTest, RefusesAFileThatIsOldOrDamaged) {
  write("version=0\nbroker.id=1\ncluster.id=c");
  expect_refusal("ZooKeeper");
  write("");
  expect_refusal("version is missing");
  write("version=1\ncluster.id=c\nnode.id=one");
  expect_refusal("meta.properties:3: node.id");
  write("version=1\ncluster.id=c\nnode.id=1\ndirectory.id=AAAAAAAAAAAAAAAAAAAAAQ");
  expect_refusal("meta.properties:4: directory.id");
}

}  // namespace
}  // namespace keelson::storage
