#include "tools/recovery/running_nodes.h"

#include <algorithm>
#include <list>

#include "base/text.h"
#include "config/security_config.h"
#include "protocol/discovery_messages.h"

namespace keelson::tools {
namespace {

// Each lists every topic, so a few are enough.
constexpr std::size_t brokers_asked_max = 5;

// The settings may be for Kafka, with a login that we lack. Its peers then do not let us in.
security::ClientSecurity security_of(const config::NodeConfig& config) {
  config::Report ignored;
  return security::ClientSecurity::open(
      {config::read_listener_tls(config.properties, config.quorum_listener, ignored,
                                 config::Use::dialling),
       config::read_quorum_login(config, ignored)},
      ignored);
}

// One that waits for a first leader is in epoch 0.
bool has_history(const Contact& contact) {
  return contact.kind == Contact::Kind::controller && contact.epoch != Epoch(0);
}

const Contact* find_leader(const std::vector<Contact>& contacts) {
  const auto found =
      std::ranges::find_if(contacts, [](const Contact& one) { return one.quorum.has_value(); });
  return found != contacts.end() ? &*found : nullptr;
}

bool has_run_before(NodeId id, const Contact& witness) {
  const auto* voter = witness.quorum ? witness.quorum->find_voter(id) : nullptr;
  return std::ranges::count(witness.registered, id) > 0 ||
         (voter != nullptr && voter->last_fetch_timestamp >= 0);
}

}  // namespace

RunningNodes::RunningNodes(const config::NodeConfig& config, std::set<Address> foreign)
    : config_(config), foreign_(std::move(foreign)), security_(security_of(config)) {}

void RunningNodes::add_addresses(const raft::VoterSet& voters,
                                 std::vector<Address>& addresses) const {
  for (const raft::Voter& voter : voters) {
    if (const auto address = raft::address_on(voter.endpoints, config_.quorum_listener.name))
      addresses.push_back(*address);
  }
}

std::vector<Contact> RunningNodes::contact(const std::string& cluster_id,
                                           std::vector<Address> addresses) const {
  for (const auto& [id, address] : config_.quorum.voters) addresses.push_back(address);
  std::ranges::copy(config_.quorum.bootstrap_servers, std::back_inserter(addresses));
  std::vector<Contact> contacts = contact_controllers(addresses, security_, cluster_id);
  std::erase_if(contacts, [&](const Contact& one) {
    return one.kind == Contact::Kind::unidentified && foreign_.contains(one.address);
  });
  return contacts;
}

Result<> RunningNodes::check_quorum_is_gone(const std::string& cluster_id,
                                            const std::vector<const Replayed*>& logs) const {
  std::vector<Address> addresses;
  for (const Replayed* log : logs) {
    add_addresses(log->voters.voters(), addresses);
    for (const auto& [id, controller] : log->image().controllers) {
      for (const SecuredListener& listener : controller.end_points) {
        if (listener.name == config_.quorum_listener.name)
          addresses.push_back({listener.host, listener.port});
      }
    }
  }
  const std::vector<Contact> contacts = contact(cluster_id, std::move(addresses));
  if (const Contact* leader = find_leader(contacts)) {
    return fail(
        "the quorum is alive: node {} leads it at {}, and a rebuild would replace its metadata. To "
        "bring this node back, just start it; docs/operations.md covers a lost disk. If those "
        "controllers were formatted again, stop them all first",
        leader->quorum.value().quorum.leader_id, leader->address);
  }
  std::vector<Address> running;
  for (const Contact& one : contacts) {
    if (has_history(one)) running.push_back(one.address);
  }
  if (!running.empty()) {
    return fail(
        "controllers of this cluster are running at {}, and may have newer metadata or be about to "
        "elect a leader. Start the other voters if you can; otherwise stop these, and add their "
        "directories with --from",
        fmt::join(running, ", "));
  }
  const auto unknown = std::ranges::find(contacts, Contact::Kind::unidentified, &Contact::kind);
  if (unknown == contacts.end()) return {};
  return fail(
      "a controller of this cluster may be running at {}. Stop it, or correct this node's TLS and "
      "SASL settings; if it is none, add --foreign {}",
      unknown->why, unknown->address);
}

Result<> RunningNodes::check_quorum_agrees(const std::string& cluster_id,
                                           const raft::VoterSet& stored,
                                           const std::map<NodeId, Address>& addresses) const {
  std::vector<Address> old;
  add_addresses(stored, old);
  for (const Contact& leader : contact(cluster_id, std::move(old))) {
    if (!leader.quorum) continue;
    for (const auto& [id, address] : addresses) {
      const std::vector<Address> known = leader.quorum->addresses_of(id);
      // A leader that has just moved may not have corrected its own entry yet.
      if (id == config_.node_id || known.empty() || std::ranges::count(known, address) > 0 ||
          (id == leader.quorum->quorum.leader_id && address == leader.address))
        continue;
      return fail(
          "the quorum is alive, and its leader at {} has voter {} at {}, not at {}; correct "
          "--voters, or stop every controller first",
          leader.address, id, known.front(), address);
    }
  }
  return {};
}

Result<> RunningNodes::check_may_found(const std::string& cluster_id,
                                       const InitialVoters& voters) const {
  const NodeId self = config_.node_id;
  std::vector<Address> others;
  for (const auto& [id, voter] : voters) {
    if (id != self) others.push_back(voter.address);
  }
  const bool is_alone = others.empty();
  for (const Contact& one : contact(cluster_id, std::move(others))) {
    // Among several first voters, those that have started may not take logins yet.
    if (is_alone && one.kind == Contact::Kind::unidentified) {
      return fail(
          "a controller of this cluster may be running at {}. To join it, give "
          "--no-initial-controllers instead; if it is none, take it out of "
          "controller.quorum.bootstrap.servers",
          one.why);
    }
    if (!has_history(one)) continue;
    const bool is_awaited =
        !one.quorum || one.quorum->has_voter({self, voters.at(self).directory_id});
    if (!is_alone && is_awaited && !has_run_before(self, one)) continue;
    return fail(
        "cluster {} is already running at {}, and this node would {}; give "
        "--no-initial-controllers instead, start it, and follow `keelson status`, or add it with "
        "`keelson metadata-quorum add-controller` if it is new",
        quote(cluster_id), one.address,
        !is_alone && is_awaited ? "vote without the log that it once had"
                                : "begin a second quorum with that id");
  }
  return {};
}

std::set<std::string> RunningNodes::topics_beyond(const std::string& cluster_id,
                                                  const metadata::Image& image,
                                                  const NodeIds& passed_over) const {
  net::EventLoop loop;
  std::list<client::Connection> connections;
  std::size_t ended = 0;
  std::set<std::string> topics;
  const auto take = [&](const LinkResult<MetadataResponse>& response) {
    if (++ended == connections.size()) loop.stop();
    if (!response || response->cluster_id != cluster_id) return;
    for (const auto& topic : response->topics) {
      if (!topic.topic_id.is_zero() && image.topics.find(topic.topic_id) == nullptr)
        topics.insert(topic.name.value_or(""));
    }
  };
  // We have only the settings of the controllers' listener.
  const auto is_open_to_us = [&](const SecuredListener& listener) {
    return listener.security_protocol == 0 ||
           listener.security_protocol == config_.quorum_listener.security_protocol;
  };
  for (const auto& [id, broker] : image.brokers) {
    const auto listener = std::ranges::find_if(broker.end_points, is_open_to_us);
    if (broker.fenced || metadata::contains(passed_over, id) ||
        listener == broker.end_points.end() || connections.size() == brokers_asked_max)
      continue;
    client::ConnectionOptions options;
    if (listener->security_protocol != 0) options.security = security_;
    connections
        .emplace_back(loop, Address{listener->host, listener->port}, "keelson-admin", options)
        .call(MetadataRequest{.topics = std::nullopt}, {.timeout = contact_timeout}, take);
  }
  if (!connections.empty()) loop.run();
  return topics;
}

}  // namespace keelson::tools
