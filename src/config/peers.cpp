#include "config/peers.h"

#include "base/text.h"
#include "config/listeners.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view voters_key = "controller.quorum.voters";
constexpr std::string_view bootstrap_key = "controller.quorum.bootstrap.servers";

using Voters = std::map<NodeId, Address>;

enum class Host { required, optional };

Result<Address> parse_peer(std::string_view text) {
  if (const std::size_t mark = text.find("://"); mark != std::string_view::npos) {
    text.remove_prefix(mark + 3);  // Kafka allows a listener's name here, and ignores it.
  }
  return Address::parse(text);
}

Result<> insert_voter(Voters& voters, std::string_view text, Host host) {
  const std::size_t at = text.find('@');
  const auto id = parse_integer<std::int32_t>(trim(text.substr(0, at)));
  if (at == std::string_view::npos || !id || *id < 0) {
    return fail("{} is not a voter; write it as id@host:port", quote(text));
  }
  const Address address = TRY(parse_peer(trim(text.substr(at + 1))));
  if (is_wildcard_host(address.host) || (host == Host::required && address.host.empty())) {
    return fail("nobody can connect to {}; give that controller's host name",
                quote(address.to_string()));
  }
  const auto [entry, is_new] = voters.emplace(NodeId(*id), address);
  if (!is_new) return fail("voter {} appears twice; give each voter its own id", entry->first);
  return {};
}

// Java takes an address that names no machine for this one.
Address to_dial(Address address) {
  if (address.host.empty() || is_wildcard_host(address.host)) address.host = "localhost";
  return address;
}

void check_membership(SettingsReader& settings, const NodeConfig& config) {
  const QuorumConfig& quorum = config.quorum;
  const bool is_voter = quorum.voters.contains(config.node_id);
  if (quorum.voters.empty() && quorum.bootstrap_servers.empty()) {
    settings.refuse(bootstrap_key, "not set; list the controllers here as host:port, or set {}",
                    voters_key);
  } else if (config.roles.controller && !quorum.voters.empty() && !is_voter) {
    settings.refuse(voters_key, "lacks this controller; add {}@host:port or correct node.id",
                    config.node_id);
  } else if (!config.roles.controller && is_voter) {
    settings.refuse(voters_key, "lists node {}, which is only a broker; give it another node.id",
                    config.node_id);
  }
}

void warn_of_shared_addresses(SettingsReader& settings, const Voters& voters) {
  std::map<Address, NodeId> owners;
  for (const auto& [id, address] : voters) {
    const std::string host = address.host == "127.0.0.1" ? "localhost" : to_lower(address.host);
    const auto [owner, is_new] = owners.emplace(Address{host, address.port}, id);
    if (is_new) continue;
    settings.warn_of_quorum_risk(
        voters_key,
        "voters {} and {} share {}, so one cannot be reached; give each its own address",
        owner->second, id, quote(address.to_string()));
  }
}

}  // namespace

Result<> add_voter(std::map<NodeId, Address>& voters, std::string_view text) {
  return insert_voter(voters, text, Host::required);
}

std::optional<Address> read_peers(SettingsReader& settings, NodeConfig& config) {
  Voters written;
  for (const std::string_view item : settings.list(voters_key)) {
    const Result<> added = insert_voter(written, item, Host::optional);
    if (!added) settings.refuse(voters_key, "{}", added.error().message);
  }
  for (const auto& [id, address] : written) config.quorum.voters.emplace(id, to_dial(address));
  warn_of_shared_addresses(settings, config.quorum.voters);

  for (const std::string_view item : settings.list(bootstrap_key)) {
    const auto address = settings.accept(bootstrap_key, parse_peer(item));
    if (address) config.quorum.bootstrap_servers.push_back(to_dial(*address));
  }
  if (settings.are_sound({voters_key, bootstrap_key, "process.roles", "node.id", "broker.id"})) {
    check_membership(settings, config);
  }
  const auto own = written.find(config.node_id);
  return own == written.end() ? std::nullopt : std::optional(own->second);
}

}  // namespace keelson::config
