#include "tools/dev/dev_directory.h"

#include <map>
#include <set>
#include <sstream>

#include "base/text.h"
#include "config/node_config.h"
#include "net/listener.h"
#include "node/startup.h"
#include "storage/data_directories.h"
#include "storage/file_names.h"
#include "tools/format.h"
#include "tools/recovery/set_endpoints.h"

namespace keelson::tools {
namespace {

using config::Properties;
using storage::Disk;
using storage::Path;

constexpr auto loopback = "127.0.0.1";
constexpr int default_nodes = 3;
constexpr int default_port = 9092;
constexpr NodeId kafka_broker_id{101};

// Empty if there is no such file.
Result<Properties> read_properties(Disk& disk, const Path& path) {
  const Bytes text = TRY(disk.exists(path)) ? TRY(storage::read_file(disk, path)) : Bytes();
  return Properties::parse(text_of(text), path.string());
}

using Settings = std::map<std::string, std::string>;

Result<Properties> update_properties(Disk& disk, const Path& path, const Settings& settings,
                                     const Settings& defaults = {}) {
  Properties properties = TRY(read_properties(disk, path));
  for (const auto& [key, value] : settings) properties.set(key, value);
  for (const auto& [key, value] : defaults) {
    if (!properties.get(key)) properties.set(key, value);
  }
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

// A quorum that was made without brokers may hold the topics of a Kafka broker, and stays as it is.
Result<bool> choose_roles(const Properties& cluster, const Path& directory,
                          const DevOptions& options) {
  const bool has_brokers =
      cluster.get("nodes") ? cluster.get("brokers") == "true" : !options.controllers_only;
  if (has_brokers == options.controllers_only && (has_brokers || options.port)) {
    return fail("{} holds nodes that are {} brokers; leave out {}, or give another --dir",
                directory.string(), has_brokers ? "also" : "not",
                has_brokers ? "--controllers-only" : "--port");
  }
  return has_brokers;
}

Address on_loopback(int port) { return {loopback, static_cast<std::uint16_t>(port)}; }

// Asking first also makes sure that whoever answers on the port later is one of ours.
Result<> check_is_free(const Address& address, std::string_view flag) {
  net::EventLoop loop;
  const auto listener = net::listen(loop, address, {}, nullptr);
  if (!listener) return fail("{} ({})", listener.error().message, flag);
  return {};
}

Result<> lay_out(DevDirectory& dev, int size, const DevOptions& options) {
  const int first_controller =
      options.controller_port.value_or(options.port.value_or(default_port) + 1);
  std::set<int> taken;
  for (int id = 1; id <= size; ++id) {
    const Path home = dev.path / fmt::format("node-{}", id);
    dev.nodes.push_back({NodeId(id), on_loopback(first_controller + id - 1),
                         home / "server.properties", home / "server.log"});
    TRY(check_is_free(dev.nodes.back().address, options.controller_port || !dev.has_brokers
                                                    ? "--controller-port"
                                                    : "--port"));
    taken.insert(dev.nodes.back().address.port);
  }

  // Clients need to know only the first broker's port, so the others give way to any program. So
  // does the first, for a caller that has chosen only where the controllers go.
  int port = options.port.value_or(default_port);
  const auto next_free = [&] {
    while (port < UINT16_MAX && (taken.contains(port) || !check_is_free(on_loopback(port), "")))
      ++port;
    taken.insert(port);
    return on_loopback(port);
  };
  const bool keeps_place_of_kafka =
      !dev.has_brokers || (!options.port && first_controller - 1 != default_port);
  if (keeps_place_of_kafka) {
    taken.insert(first_controller - 1);
  } else if (taken.contains(port)) {
    return fail("port {} is a controller's; change --port or --controller-port", port);
  } else {
    TRY(check_is_free(on_loopback(port), "--port"));
  }
  for (DevNode& node : dev.nodes) {
    if (dev.has_brokers) node.for_clients = next_free();
  }
  dev.kafka_broker = {kafka_broker_id,
                      keeps_place_of_kafka ? on_loopback(first_controller - 1) : next_free(),
                      dev.path / "broker" / "broker.properties"};
  // Far from the others, where a second cluster is unlikely to have been put.
  constexpr int distance = 10'000;
  // From 32,768 on, an outgoing connection could take the port before the node does.
  constexpr int first_page_max = 32'700;
  port = first_controller + distance;
  while (port > first_page_max) port -= 2 * distance;
  for (DevNode& node : dev.nodes) node.http = next_free();
  return {};
}

Settings settings_for(const DevNode& node, std::string roles, std::string listeners,
                      const DevDirectory& dev) {
  std::vector<std::string> voters;
  voters.reserve(dev.nodes.size());
  for (const DevNode& voter : dev.nodes)
    voters.push_back(fmt::format("{}@{}", voter.id, voter.address));
  return {{"process.roles", std::move(roles)},
          {"node.id", fmt::to_string(node.id.value)},
          {"listeners", std::move(listeners)},
          {"controller.listener.names", "CONTROLLER"},
          {"controller.quorum.voters", fmt::format("{}", fmt::join(voters, ","))},
          {"log.dirs", (node.config.parent_path() / "data").string()}};
}

// An upgrade of kraft.version puts the voters in the log, with the ports of that run.
Result<> move_voters(Disk& disk, const config::NodeConfig& config, std::ostream& out) {
  const Path metadata_dir = storage::configured_directories(config).front();
  const auto found = storage::survey(disk, storage::partition_directory(metadata_dir));
  // Damage is the node's to repair.
  if (!found || node::stored_voters(*found, config).kraft_version() == 0) return {};
  return set_endpoints(disk, config, config.quorum.voters, true, out);
}

Result<> prepare_node(Disk& disk, const DevNode& node, const DevDirectory& dev) {
  Settings settings =
      settings_for(node, "controller", fmt::format("CONTROLLER://{}", node.address), dev);
  settings["keelson.http.listener"] = node.http.to_string();
  Settings defaults;
  if (node.for_clients) {
    settings["process.roles"] = "broker,controller";
    settings["listeners"] += fmt::format(",PLAINTEXT://{}", *node.for_clients);
    // Topics outlive a node, and a lone consumer does not wait for company.
    const std::size_t copies = std::min<std::size_t>(dev.nodes.size(), 3);
    defaults = {{"default.replication.factor", fmt::to_string(copies)},
                {"min.insync.replicas", copies == 3 ? "2" : "1"},
                {"group.initial.rebalance.delay.ms", "0"}};
  }
  const Properties properties = TRY(update_properties(disk, node.config, settings, defaults));
  std::ostringstream unseen;
  const config::NodeConfig config = TRY(config::parse_node_config(properties));
  TRY(format(disk, config, {.cluster_id = dev.cluster_id, .ignore_formatted = true}, unseen));
  return move_voters(disk, config, unseen);
}

Result<> prepare_kafka_broker(Disk& disk, const DevDirectory& dev) {
  const DevNode& broker = dev.kafka_broker;
  Settings settings =
      settings_for(broker, "broker", fmt::format("PLAINTEXT://{}", broker.address), dev);
  // Kafka's defaults for its own topics need three brokers.
  for (const char* key :
       {"offsets.topic.replication.factor", "transaction.state.log.replication.factor",
        "transaction.state.log.min.isr", "share.coordinator.state.topic.replication.factor",
        "share.coordinator.state.topic.min.isr"}) {
    settings.emplace(key, "1");
  }
  TRY(update_properties(disk, broker.config, settings));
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
  dev.has_brokers = TRY(choose_roles(cluster, dev.path, options));
  TRY(lay_out(dev, size, options));

  Random random = Random::from_system();
  dev.cluster_id = cluster.get("cluster.id").value_or(Uuid::random(random).to_string());
  TRY(update_properties(disk, cluster_file,
                        {{"cluster.id", dev.cluster_id},
                         {"nodes", fmt::to_string(size)},
                         {"brokers", fmt::to_string(dev.has_brokers)}}));
  for (const DevNode& node : dev.nodes) TRY(prepare_node(disk, node, dev));
  TRY(prepare_kafka_broker(disk, dev));
  return dev;
}

}  // namespace keelson::tools
