#include "tools/check_config.h"

#include <fmt/ostream.h>

#include "config/store_types.h"
#include "node/stored_settings.h"

namespace keelson::tools {
namespace {

void print_advertised(NodeId node, const std::vector<SecuredListener>& listeners,
                      std::ostream& out) {
  for (const SecuredListener& listener : listeners) {
    fmt::print(out, "Node {} advertises {}://{}{}\n", node, listener.name,
               Address{listener.host, listener.port},
               listener.host.empty() ? " with this machine's name." : ".");
  }
}

}  // namespace

security::NodeSecurity check_start(const config::NodeConfig& config, config::Report& report) {
  config::refuse_unsupported(config, report);
  security::NodeSecurity security(
      config, report, [&] { return node::read_stored_settings(storage::system_disk(), config); });
  if (report.faults.empty()) config::warn_of_mistyped_stores(config, report);
  return security;
}

Result<CheckedConfig> CheckedConfig::load(const config::Sources& sources) {
  config::Report report;
  config::NodeConfig config = config::read_node_config(TRY(config::gather(sources)), report);
  security::NodeSecurity security = check_start(config, report);
  return CheckedConfig{std::move(report), std::move(config), std::move(security)};
}

void print_warnings(const config::Report& report, std::ostream& out) {
  for (const std::string& warning : report.warnings) fmt::print(out, "warning: {}\n", warning);
}

Result<> print_check(const CheckedConfig& checked, std::ostream& out) {
  const config::Report& report = checked.report;
  for (const std::string& fault : report.faults) fmt::print(out, "error: {}\n", fault);
  print_warnings(report, out);
  if (const std::size_t count = report.faults.size(); count > 0) {
    return fail("the settings have {} {}", count, count == 1 ? "fault" : "faults");
  }
  print_advertised(checked.config.node_id, checked.config.advertised_controller_listeners, out);
  print_advertised(checked.config.node_id, checked.config.broker.advertised_listeners, out);
  fmt::print(out, "Node {} can start with these settings.\n", checked.config.node_id);
  return {};
}

Result<config::NodeConfig> load_node_config(const config::Sources& sources, Checks checks) {
  config::Report report;
  config::NodeConfig config = config::read_node_config(TRY(config::gather(sources)), report);
  if (checks == Checks::as_for_start && !config.roles.broker) check_start(config, report);
  TRY(report.conclude());
  return config;
}

}  // namespace keelson::tools
