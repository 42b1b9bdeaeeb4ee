#include "tools/dev_directory.h"

#include <map>
#include <sstream>

#include "base/text.h"
#include "config/node_config.h"
#include "net/listener.h"
#include "tools/format.h"

namespace keelson::tools {
namespace {

using config::Properties;
using storage::Disk;
using storage::Path;

constexpr auto loopback = "127.0.0.1";
constexpr int default_nodes = 3;
constexpr NodeId broker_id{101};

// Empty if there is no such file.
Result<Properties> read_properties(Disk& disk, const Path& path) {
  const Bytes text = TRY(disk.exists(path)) ? TRY(storage::read_file(disk, path)) : Bytes();
  return Properties::parse(text_of(text), path.string());
}

Result<Properties> update_properties(Disk& disk, const Path& path,
                                     const std::map<std::string, std::string>& settings) {
  Properties properties = TRY(read_properties(disk, path));
  for (const auto& [key, value] : settings) properties.set(key, value);
  TRY(disk.make_directories(path.parent_path()));
  TRY(storage::replace_file(disk, path, bytes_of(properties.to_text())));
  return read_properties(disk, path);  // Again, so that a message can name the line of a setting.
}

Result<int> choose_size(const Properties& cluster, const Path& directory,
                        std::optional<int> wanted) {
  const auto recorded = cluster.get("nodes");
  if (!recorded) return wanted.value_or(default_nodes);
  const auto size = parse_integer<std::uint8_t>(*recorded);
  if (!size || *size == 0) {
    return fail("{}: nodes is not a count; delete {} to start afresh", cluster.origin("nodes"),
                directory.string());
  }
  if (wanted && *wanted != *size) {
    return fail(
        "{0} holds a quorum of {1}, and its voters cannot be changed; give --nodes {1}, or another "
        "--dir, or delete that directory to start afresh",
        directory.string(), *size);
  }
  return *size;
}

void lay_out(DevDirectory& dev, int size, int first_port) {
  const auto at_port = [](int port) { return Address{loopback, static_cast<std::uint16_t>(port)}; };
  for (int id = 1; id <= size; ++id) {
    const Path home = dev.path / fmt::format("node-{}", id);
    dev.nodes.push_back({NodeId(id), at_port(first_port + id - 1), home / "server.properties",
                         home / "server.log"});
  }
  dev.broker = {broker_id, at_port(first_port - 1), dev.path / "broker" / "broker.properties"};
}

// Asking first also makes sure that whoever answers on these ports later is one of ours.
Result<> check_ports_are_free(const std::vector<DevNode>& nodes) {
  net::EventLoop loop;
  for (const DevNode& node : nodes) {
    const auto listener = net::listen(loop, node.address, {}, nullptr);
    if (!listener) return fail("{} (--controller-port)", listener.error().message);
  }
  return {};
}

std::map<std::string, std::string> settings_for(const DevNode& node, std::string role,
                                                std::string_view listener,
                                                const DevDirectory& dev) {
  std::vector<std::string> voters;
  voters.reserve(dev.nodes.size());
  for (const DevNode& voter : dev.nodes)
    voters.push_back(fmt::format("{}@{}", voter.id, voter.address));
  return {{"process.roles", std::move(role)},
          {"node.id", fmt::to_string(node.id.value)},
          {"listeners", fmt::format("{}://{}", listener, node.address)},
          {"controller.listener.names", "CONTROLLER"},
          {"controller.quorum.voters", fmt::format("{}", fmt::join(voters, ","))},
          {"log.dirs", (node.config.parent_path() / "data").string()}};
}

Result<> prepare_controller(Disk& disk, const DevNode& node, const DevDirectory& dev) {
  const Properties properties = TRY(
      update_properties(disk, node.config, settings_for(node, "controller", "CONTROLLER", dev)));
  std::ostringstream unseen;
  return format(disk, TRY(config::parse_node_config(properties)),
                {.cluster_id = dev.cluster_id, .ignore_formatted = true}, unseen);
}

Result<> prepare_broker(Disk& disk, const DevDirectory& dev) {
  auto settings = settings_for(dev.broker, "broker", "PLAINTEXT", dev);
  // Kafka's defaults for its own topics need three brokers.
  for (const char* key :
       {"offsets.topic.replication.factor", "transaction.state.log.replication.factor",
        "transaction.state.log.min.isr", "share.coordinator.state.topic.replication.factor",
        "share.coordinator.state.topic.min.isr"}) {
    settings.emplace(key, "1");
  }
  TRY(update_properties(disk, dev.broker.config, settings));
  return {};
}

}  // namespace

Result<DevDirectory> prepare_dev_directory(Disk& disk, const DevOptions& options) {
  std::error_code error;
  DevDirectory dev{std::filesystem::absolute(options.directory, error).lexically_normal()};
  // A comma would split the path in log.dirs.
  if (error || dev.path.string().find(',') != std::string::npos) {
    return fail("{} cannot be used; give --dir a path that is not empty and has no comma",
                quote(dev.path.string()));
  }
  TRY(disk.make_directories(dev.path));
  dev.lock = TRY(disk.try_lock(dev.path / ".lock"));
  if (!dev.lock) {
    return fail("{} is in use by another `keelson dev`; stop that one, or give another --dir",
                dev.path.string());
  }

  const Path cluster_file = dev.path / "cluster.properties";
  const Properties cluster = TRY(read_properties(disk, cluster_file));
  const int size = TRY(choose_size(cluster, dev.path, options.nodes));
  lay_out(dev, size, options.controller_port);
  TRY(check_ports_are_free(dev.nodes));

  Random random = Random::from_system();
  dev.cluster_id = cluster.get("cluster.id").value_or(Uuid::random(random).to_string());
  TRY(update_properties(disk, cluster_file,
                        {{"cluster.id", dev.cluster_id}, {"nodes", fmt::to_string(size)}}));
  for (const DevNode& node : dev.nodes) TRY(prepare_controller(disk, node, dev));
  TRY(prepare_broker(disk, dev));
  return dev;
}

}  // namespace keelson::tools
