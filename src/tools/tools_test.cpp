// That the output and the files are Kafka's is tested against Kafka, in tests/cluster/.

#include <sstream>

#include <gtest/gtest.h>

#include "net/listener.h"
#include "protocol/record_batch.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/testing/memory_disk.h"
#include "tools/describe_quorum.h"
#include "tools/dev/dev_directory.h"
#include "tools/dump_log.h"
#include "tools/feature_choice.h"
#include "tools/format.h"

namespace keelson::tools {
namespace {

using storage::Path;

testing::AssertionResult contains(const std::string& text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << text;
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

class FormatTest : public testing::Test {
 protected:
  Result<> format_with(const FormatOptions& options) { return format(disk, config, options, out); }

  storage::MemoryDisk disk;
  std::ostringstream out;
  config::NodeConfig config{.node_id = NodeId(1),
                            .log_dirs = {"/data"},
                            .metadata_log_dir = "/meta",
                            .controller_listeners = {{"CONTROLLER", "", 9093}},
                            .advertised_controller_listeners = {{"CONTROLLER", "", 9093}}};
  const Path checkpoint =
      storage::partition_directory("/meta") / storage::snapshot_name(storage::zero_snapshot);
};

TEST_F(FormatTest, TheVoterInTheCheckpointIsTheMetadataDirectory) {
  ASSERT_TRUE(format_with({"c", Standalone{}}));
  const Uuid id = *storage::read_meta_properties(disk, "/meta").value()->directory_id;
  EXPECT_NE(storage::read_meta_properties(disk, "/data").value()->directory_id, id);
  ASSERT_TRUE(dump_log(disk, checkpoint, {}, out));
  EXPECT_TRUE(contains(out.str(), fmt::format(R"("voterId":1,"voterDirectoryId":"{}")", id)));
}

TEST_F(FormatTest, ARefusalWritesNothing) {
  EXPECT_TRUE(contains(error_of(format_with({"c"})), "--standalone"));
  EXPECT_TRUE(contains(error_of(format_with({" ", JoinLater{}})), "--cluster-id"));
  EXPECT_TRUE(contains(error_of(format_with({"c", JoinLater{}, "9.9"})), "--release-version"));

  ASSERT_TRUE(disk.make_directories("/data"));
  ASSERT_TRUE(storage::write_meta_properties(disk, "/data", {"c", NodeId(1)}));
  EXPECT_TRUE(contains(error_of(format_with({"c", JoinLater{}})), "--ignore-formatted"));
  EXPECT_TRUE(contains(error_of(format_with({"d", JoinLater{}, {}, {}, true})), "cluster \"c\""));
  config.node_id = NodeId(2);
  EXPECT_TRUE(contains(error_of(format_with({"c", JoinLater{}, {}, {}, true})), "node 1"));
  config.quorum.voters = {{NodeId(2), {"localhost", 9093}}};
  EXPECT_TRUE(contains(error_of(format_with({"c", Standalone{}})), "dynamic"));
  EXPECT_FALSE(disk.exists("/meta").value());
}

TEST_F(FormatTest, ADumpStopsAtDamageAndSaysWhere) {
  ASSERT_TRUE(format_with({"c", JoinLater{}}));
  Bytes bytes = storage::read_file(disk, checkpoint).value();
  const std::size_t second_batch = *BatchHeader::read(bytes)->batch_size();
  bytes[second_batch + BatchHeader::size] ^= 1;
  ASSERT_TRUE(storage::replace_file(disk, "/meta/bad.checkpoint", bytes));

  const std::string error = error_of(dump_log(disk, "/meta/bad.checkpoint", {}, out));
  EXPECT_TRUE(contains(error, "bad.checkpoint"));
  EXPECT_TRUE(contains(error, fmt::format("position {} ", second_batch)));
  EXPECT_TRUE(contains(out.str(), "SnapshotHeader"));
}

TEST(InitialControllers, AreReadWithBlanksAndIpv6) {
  const auto voters = parse_initial_controllers(
      "2@[::1]:9093:JEXY6aqzQY-32P5TStzaFg, 0@a:1:MvDxzVmcRsaTz33bUuRU6A");
  EXPECT_EQ(voters->at(NodeId(2)).address, (Address{"::1", 9093}));
  EXPECT_EQ(voters->at(NodeId(0)).directory_id.to_string(), "MvDxzVmcRsaTz33bUuRU6A");
  for (const char* bad : {"", "1", "1@a", "1@a:9093", "a:9093:MvDxzVmcRsaTz33bUuRU6A",
                          "1@a:MvDxzVmcRsaTz33bUuRU6A", "1@a:1:AAAAAAAAAAAAAAAAAAAAAQ",
                          "1@a:1:MvDxzVmcRsaTz33bUuRU6A,1@b:1:JEXY6aqzQY-32P5TStzaFg"}) {
    EXPECT_FALSE(parse_initial_controllers(bad)) << bad;
  }
}

TEST(FeatureChoice, OverridesAreCheckedAgainstTheRelease) {
  const auto choose = [](const std::optional<std::string>& release,
                         const std::vector<std::string>& features) {
    return choose_features(release, features, false);
  };
  EXPECT_EQ(choose({}, {"metadata.version=24", "group.version=0", "share.version = 1"})->levels,
            (decltype(FeatureChoice::levels){{"share.version", 1}, {"transaction.version", 2}}));
  EXPECT_TRUE(contains(error_of(choose("3.9", {"eligible.leader.replicas.version=1"})), "4.0-IV1"));
  for (const char* bad :
       {"metadata.version=20", "kraft.version=1", "group.version=2", "x=0", "1", ""}) {
    EXPECT_FALSE(choose("4.0", {bad})) << bad;
  }
}

TEST(QuorumStatus, TheLagIsThatOfTheVoterFurthestBehind) {
  DescribeQuorumResponse response{.topics = {{.partitions = {{.leader_id = NodeId(2)}}}}};
  EXPECT_FALSE(to_report(response, {}));
  auto& quorum = response.topics[0].partitions[0];
  quorum.current_voters = {{NodeId(1), {}, Offset(7), 900, 800},
                           {NodeId(2), {}, Offset(10), 1000, 1000}};
  quorum.observers = {{NodeId(9), {}, Offset(0), 5, 5}};
  std::ostringstream out;
  print_status(to_report(response, {}).value(), "c", out);
  EXPECT_TRUE(contains(out.str(), "MaxFollowerLag:         3\nMaxFollowerLagTimeMs:   200\n"));
}

TEST(DevDirectory, KeepsItsClusterAndExplainsWhatIsInTheWay) {
  storage::MemoryDisk disk;
  net::EventLoop loop;
  auto squatter = net::listen(loop, {"127.0.0.1", 0}, {}, nullptr).value();
  DevOptions options{"/dev-quorum", 1, squatter->port()};
  EXPECT_TRUE(contains(error_of(prepare_dev_directory(disk, options)), "(--port)"));
  squatter.reset();

  const std::string cluster_id = prepare_dev_directory(disk, options).value().cluster_id;
  options.nodes = 3;
  EXPECT_TRUE(contains(error_of(prepare_dev_directory(disk, options)), "--nodes 1"));
  options.nodes.reset();
  const DevDirectory again = prepare_dev_directory(disk, options).value();
  EXPECT_EQ(again.cluster_id, cluster_id);
  EXPECT_EQ(again.nodes.size(), 1);
  EXPECT_LT(again.nodes.front().http.port, 32768) << "it is an ephemeral port";
}

}  // namespace
}  // namespace keelson::tools
