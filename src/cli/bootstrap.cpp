#include "cli/bootstrap.h"

#include "config/key_warnings.h"
#include "config/security_config.h"
#include "config/sources.h"

namespace keelson::cli {
namespace {

using Kind = client::Bootstrap::Kind;

Result<client::Bootstrap> read_addresses(const Arguments& arguments) {
  const std::string option =
      TRY(arguments.exactly_one({"--bootstrap-controller", "--bootstrap-server"}));
  client::Bootstrap bootstrap{option == "--bootstrap-server" ? Kind::brokers : Kind::controllers};

  for (const std::string& item : arguments.list(option)) {
    // Kafka's clients accept an address that is copied from `listeners`, name and all.
    const std::size_t mark = item.find("://");
    const auto address = Address::parse(mark == std::string::npos ? item : item.substr(mark + 3));
    if (!address) return fail("{}: {}", option, address.error().message);
    bootstrap.addresses.push_back(*address);
  }
  if (bootstrap.addresses.empty()) return fail("{} is empty; give it a host:port", option);
  return bootstrap;
}

// `node` is null unless the properties are a node's.
Result<security::ClientSecurity> open_security(Kind kind, const config::Properties& properties,
                                               const config::NodeConfig* node) {
  config::Report report;
  config::ClientSecurityConfig settings;
  // A controller's own file says how to reach the others, which spares it Kafka's client settings.
  if (kind == Kind::controllers && !properties.get("security.protocol") && node != nullptr &&
      node->roles.controller) {
    settings = {config::read_listener_tls(properties, node->controller_listeners.front(), report),
                config::read_quorum_login(*node, report)};
  } else {
    settings = config::read_client_security(properties, report);
  }
  security::ClientSecurity security = security::ClientSecurity::open(settings, report);
  TRY(report.conclude());
  return security;
}

}  // namespace

std::vector<Option> bootstrap_options(const std::vector<Option>& more) {
  std::vector<Option> options{
      {.name = "--bootstrap-controller", .value = "LIST", .help = "Controllers, as host:port,..."},
      {.name = "--bootstrap-server", .value = "LIST", .help = "Brokers, as host:port,..."},
      {.name = "--command-config",
       .value = "FILE",
       .help = "A Kafka client's settings for TLS and SASL"}};
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

std::vector<Option> controller_options(const std::vector<Option>& more) {
  std::vector<Option> options = bootstrap_options(more);
  std::erase_if(options, [](const Option& option) { return option.name == "--bootstrap-server"; });
  options.front().required = true;
  return options;
}

Result<client::Bootstrap> read_bootstrap(const Arguments& arguments,
                                         const std::string& older_config_name) {
  client::Bootstrap bootstrap = TRY(read_addresses(arguments));
  const auto file =
      arguments.get(TRY(arguments.at_most_one({"--command-config", older_config_name})));
  if (!file) return bootstrap;
  const config::Properties properties = TRY(config::gather({file}));
  config::Report report;
  config::warn_of_odd_client_keys(properties, report);
  TRY(report.conclude());
  const auto node = config::parse_node_config(properties);
  bootstrap.security = TRY(open_security(bootstrap.kind, properties, node ? &*node : nullptr));
  return bootstrap;
}

Result<client::Bootstrap> read_bootstrap_as(const config::NodeConfig& node,
                                            const Arguments& arguments) {
  client::Bootstrap bootstrap = TRY(read_addresses(arguments));
  bootstrap.security = TRY(open_security(bootstrap.kind, node.properties, &node));
  return bootstrap;
}

}  // namespace keelson::cli
