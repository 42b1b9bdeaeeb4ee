#include "config/node_config.h"

#include <limits>

#include <absl/strings/str_split.h>

#include "base/bytes.h"
#include "base/text.h"
#include "config/connection_limits.h"
#include "config/kafka_refusals.h"
#include "config/key_warnings.h"
#include "config/listeners.h"
#include "config/peers.h"
#include "config/settings_reader.h"
#include "config/topic_keys.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view roles_key = "process.roles";

constexpr std::int32_t node_id_max = std::numeric_limits<std::int32_t>::max();

void refuse_zookeeper(SettingsReader& settings) {
  constexpr std::string_view migration_key = "zookeeper.metadata.migration.enable";
  constexpr std::string_view advice =
      "ZooKeeper is not supported; finish the migration to KRaft on Kafka 3.9 first";
  bool is_migrating = false;
  settings.read(migration_key, is_migrating);
  if (is_migrating) settings.refuse(migration_key, "{}", advice);
  if (settings.list(roles_key).empty() && settings.word("zookeeper.connect")) {
    settings.refuse("zookeeper.connect", "{}", advice);
  }
}

Roles read_roles(SettingsReader& settings) {
  Roles roles{.broker = false, .controller = false};
  const auto names = settings.list(roles_key);
  if (names.empty() && settings.are_sound({roles_key})) {
    settings.refuse(roles_key, "not set; add process.roles=controller, or broker, or both");
  }
  for (const std::string_view name : names) {
    if (to_upper(name) == "BROKER") {
      roles.broker = true;
    } else if (to_upper(name) == "CONTROLLER") {
      roles.controller = true;
    } else {
      settings.refuse(roles_key, "{} is not a role; use controller or broker", quote(name));
    }
  }
  return roles;
}

NodeId read_node_id(SettingsReader& settings) {
  const auto node_id = settings.integer("node.id", 0, node_id_max);
  // Templates leave broker.id at its old default of -1, which means unset.
  const std::int64_t broker_id = settings.integer("broker.id", -1, node_id_max).value_or(-1);
  if (!node_id && broker_id < 0 && settings.are_sound({"node.id", "broker.id"})) {
    settings.refuse("node.id", "not set; give this node a number of its own, as in node.id=1");
  } else if (node_id && broker_id >= 0 && *node_id != broker_id) {
    settings.refuse("broker.id", "is {} but node.id is {}; remove broker.id", broker_id, *node_id);
  }
  return NodeId(static_cast<std::int32_t>(node_id.value_or(broker_id)));
}

void read_directories(SettingsReader& settings, NodeConfig& config) {
  for (const std::string_view key : {"log.dirs", "log.dir"}) {
    const auto paths = distinct_items(settings.path(key));
    if (!config.properties.get(key)) continue;
    if (!paths.empty()) {
      config.log_dirs.assign(paths.begin(), paths.end());
    } else if (settings.are_sound({key})) {
      settings.refuse(key, "is empty; name a directory for this node's data");
    }
    break;
  }
  const std::string_view metadata_dir = settings.path("metadata.log.dir");
  config.metadata_log_dir = metadata_dir.empty() ? config.log_dirs.front() : metadata_dir;
}

void read_quorum(SettingsReader& settings, QuorumConfig& quorum) {
  constexpr std::string_view fetch_timeout_key = "controller.quorum.fetch.timeout.ms";
  quorum.fetch_timeout_is_set = settings.word(fetch_timeout_key).has_value();
  settings.read(fetch_timeout_key, quorum.fetch_timeout, 0);
  settings.read("controller.quorum.election.timeout.ms", quorum.election_timeout, 0);
  settings.read("controller.quorum.election.backoff.max.ms", quorum.election_backoff_max, 0);
  settings.read("controller.quorum.request.timeout.ms", quorum.request_timeout, 0);
  settings.read("controller.quorum.retry.backoff.ms", quorum.retry_backoff, 0);
  settings.read("controller.quorum.append.linger.ms", quorum.append_linger, 0);
  settings.read("controller.quorum.fetch.max.bytes", quorum.fetch_max_bytes, 1);
  settings.read("controller.quorum.fetch.snapshot.max.bytes", quorum.fetch_snapshot_max_bytes, 1);
  settings.read("controller.quorum.auto.join.enable", quorum.auto_join);
  settings.read("keelson.quorum.fast.failover.enable", quorum.fast_failover);
}

void read_metadata_log(SettingsReader& settings, MetadataLogConfig& log) {
  settings.read("metadata.log.segment.bytes", log.segment_bytes, 8 * mebibyte);
  settings.read("internal.metadata.log.segment.bytes", log.segment_bytes, 1);  // For tests.
  settings.read("metadata.log.segment.ms", log.segment_age, 0);
  settings.read("metadata.log.max.record.bytes.between.snapshots", log.bytes_between_snapshots, 1);
  settings.read("metadata.log.max.snapshot.interval.ms", log.snapshot_interval, 0);
  if (const auto bytes = settings.integer("metadata.max.retention.bytes")) {
    log.retention_bytes = *bytes < 0 ? std::nullopt : bytes;
  }
  if (const auto millis = settings.integer("metadata.max.retention.ms")) {
    log.retention_age = *millis < 0 ? std::nullopt : std::optional(saturating_duration(*millis));
  }
}

void read_controller(SettingsReader& settings, ControllerConfig& controller) {
  settings.read("broker.session.timeout.ms", controller.broker_session_timeout, 1);
  settings.read("keelson.broker.fast.fencing.enable", controller.fast_fencing);
  settings.read("metadata.max.idle.interval.ms", controller.max_idle_interval, 0);
  settings.read("auto.leader.rebalance.enable", controller.auto_leader_rebalance);
  settings.read("leader.imbalance.check.interval.seconds",
                controller.leader_imbalance_check_interval, 1, 1s);
  settings.read("unclean.leader.election.interval.ms", controller.unclean_election_interval, 1);
  settings.read("num.partitions", controller.num_partitions, 1);
  settings.read("default.replication.factor", controller.default_replication_factor, 1);
  settings.read("delete.topic.enable", controller.delete_topic_enable);
  settings.read("remote.log.storage.system.enable", controller.tiered_storage);

  std::int32_t windows = 11;
  std::int32_t window_seconds = 1;
  settings.read("controller.quota.window.num", windows, 1);
  settings.read("controller.quota.window.size.seconds", window_seconds, 1);
  controller.mutation_quota_window =
      saturating_duration(std::int64_t{windows} * window_seconds, 1s);
}

void read_authorizer(SettingsReader& settings, AuthorizerConfig& authorizer) {
  authorizer.enabled = settings.word("authorizer.class.name") ==
                       "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
  if (!authorizer.enabled) return;
  settings.read("allow.everyone.if.no.acl.found", authorizer.allow_if_no_acl);

  // Not commas, which the names in certificates hold.
  const std::string_view users = settings.text("super.users").value_or("");
  if (may_end_in_comment(users)) {
    settings.warn("super.users", "the # is taken for part of a name; give a comment its own line");
  }
  const std::vector<std::string> items = absl::StrSplit(std::string(users), ';');
  for (const std::string& item : items) {
    const std::string_view user = trim(item);
    if (user.find(':') != std::string_view::npos) {
      authorizer.super_users.emplace(user);
    } else if (!user.empty()) {
      settings.refuse("super.users", "{} has no type; write User:name, with ; between users",
                      quote(user));
    }
  }
}

void read_network(SettingsReader& settings, NetworkConfig& network) {
  constexpr std::string_view http_key = "keelson.http.listener";
  if (std::string_view text = settings.word(http_key).value_or(""); !text.empty()) {
    skip(text, "http://");
    network.http_listener = settings.accept(http_key, Address::parse(text));
  }
  settings.read("socket.request.max.bytes", network.request_bytes_max, 1);
  if (const auto bytes = settings.integer("queued.max.request.bytes"); bytes > 0) {
    network.bytes_in_flight_max = *bytes;
  }
  if (const auto millis = settings.integer("connections.max.idle.ms")) {
    network.connections_max_idle = *millis < 0 ? duration_max : saturating_duration(*millis);
  }
}

void read_tokens(SettingsReader& settings, TokenConfig& tokens) {
  tokens.secret_key = settings.secret("delegation.token.secret.key");
  // Kafka 3.9 still takes this name, so ignoring it would turn a cluster's tokens off.
  if (tokens.secret_key.empty()) tokens.secret_key = settings.secret("delegation.token.master.key");
  settings.read("delegation.token.max.lifetime.ms", tokens.max_lifetime, 1);
  settings.read("delegation.token.expiry.time.ms", tokens.renewal_period, 1);
  settings.read("delegation.token.expiry.check.interval.ms", tokens.expiry_check_interval, 1);
}

void check_topic_defaults(SettingsReader& settings) {
  for (const Key& key : topic_keys().keys()) {
    for (const Synonym& synonym : key.synonyms) {
      const auto value = settings.word(synonym.name);
      if (value) settings.accept(synonym.name, key.parse_as(synonym, *value));
    }
  }
}

}  // namespace

NodeConfig read_node_config(const Properties& properties, Report& report) {
  SettingsReader settings(properties, report);
  NodeConfig config;
  config.properties = properties;

  refuse_zookeeper(settings);
  config.roles = read_roles(settings);
  config.node_id = read_node_id(settings);
  read_directories(settings, config);
  const std::optional<Address> as_voter = read_peers(settings, config);
  const WrittenListeners listeners = read_listeners(settings, as_voter, config);
  read_quorum(settings, config.quorum);
  read_metadata_log(settings, config.metadata_log);
  read_controller(settings, config.controller);
  if (config.roles.broker) read_broker(settings, config.broker);
  read_network(settings, config.network);
  // Only for their faults: a running node reads them again, under its dynamic settings.
  read_connection_limits(properties, config.controller_listeners, report);
  read_connection_limits(properties, config.broker.listeners, report);
  read_authorizer(settings, config.authorizer);
  read_tokens(settings, config.tokens);
  check_topic_defaults(settings);

  warn_of_odd_keys(properties, config.quorum_listener.name, report);
  if (report.faults.empty()) warn_of_what_kafka_refuses(settings, config, listeners);
  return config;
}

Result<NodeConfig> parse_node_config(const Properties& properties) {
  Report report;
  NodeConfig config = read_node_config(properties, report);
  TRY(report.verdict());
  return config;
}

}  // namespace keelson::config
