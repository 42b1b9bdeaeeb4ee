#include "tools/contacts.h"

#include <algorithm>
#include <list>

#include "base/text.h"
#include "raft/wire.h"

namespace keelson::tools {
namespace {

// Bounds how far the peers' lists can lead us.
constexpr std::size_t contacts_max = 100;

class ContactRound {
 public:
  ContactRound(security::ClientSecurity security, std::string cluster_id)
      : security_(std::move(security)), cluster_id_(std::move(cluster_id)) {}

  std::vector<Contact> run(const std::vector<Address>& addresses) {
    for (const Address& address : addresses) add(address, {});
    if (calls_ > 0) loop_.run();
    return {contacts_.begin(), contacts_.end()};
  }

 private:
  using Kind = Contact::Kind;

  void add(const Address& address, std::optional<NodeId> id) {
    const auto known = std::ranges::find(contacts_, address, &Contact::address);
    if (known != contacts_.end()) {
      if (id) known->id = id;
      return;
    }
    if (id && contacts_.size() >= contacts_max) return;
    Contact& contact = contacts_.emplace_back(Contact{.address = address, .id = id});
    client::Connection& connection = connections_.emplace_back(
        loop_, address, "keelson-admin", client::ConnectionOptions{.security = security_});
    const DescribeClusterRequest request{
        .endpoint_type = static_cast<std::int8_t>(client::Bootstrap::Kind::controllers)};
    ask(connection, request, [this, &contact, &connection](const auto& cluster) {
      if (note_cluster(contact, cluster)) ask_raft(contact, connection);
    });
  }

  template <class Request>
  void ask(client::Connection& connection, Request request, auto take) {
    ++calls_;
    connection.call(std::move(request), {.timeout = contact_timeout},
                    [this, take](const LinkResult<typename Request::Response>& response) {
                      take(response);
                      if (--calls_ == 0) loop_.stop();
                    });
  }

  static void classify(Contact& contact, Kind kind, std::string_view why) {
    contact.kind = kind;
    contact.why = fmt::format("{}: {}", contact.address, why);
  }

  // Gives whether there is more to learn. Before metadata.version 3.7 this call tells nothing.
  bool note_cluster(Contact& contact, const LinkResult<DescribeClusterResponse>& cluster) {
    classify(contact, Kind::unidentified, "it does not say which cluster it is of");
    if (!cluster) {
      const auto& [fault, message] = cluster.error();
      if (fault == LinkFault::unsupported) return true;
      const bool is_absent = fault == LinkFault::refused || fault == LinkFault::timed_out ||
                             fault == LinkFault::unreachable;
      classify(contact, is_absent ? Kind::absent : Kind::unidentified, message);
      contact.fault = fault;
      return false;
    }
    if (cluster->error_code == ErrorCode::mismatched_endpoint_type) {
      classify(contact, Kind::stranger, "it is a broker");
      return false;
    }
    if (cluster->error_code != ErrorCode::none) return true;
    if (!cluster_id_.empty() && cluster->cluster_id != cluster_id_) {
      classify(contact, Kind::stranger, "it is of cluster " + quote(cluster->cluster_id));
      return false;
    }
    contact.kind = Kind::controller;
    contact.cluster_id = cluster->cluster_id;
    for (const DescribeClusterResponse::Broker& other : cluster->brokers) {
      contact.registered.push_back(other.broker_id);
      add({other.host, static_cast<std::uint16_t>(other.port)}, other.broker_id);
    }
    return true;
  }

  // Any controller's answer to a fetch tells its epoch, and whether the cluster id is its own.
  void ask_raft(Contact& contact, client::Connection& connection) {
    FetchRequest fetch = raft::render(raft::Fetch{.max_bytes = 1}, cluster_id_);
    if (cluster_id_.empty()) fetch.cluster_id.reset();
    ask(connection, std::move(fetch), [this, &contact](const auto& fetched) {
      if (fetched) note_reply(contact, raft::parse(*fetched, ""));
    });
    ask(connection, raft::describe_quorum_request(), [this, &contact](const auto& described) {
      if (!described || contact.kind != Kind::controller) return;
      if (auto report = to_report(*described, loop_.wall_time()))
        contact.quorum = *std::move(report);
    });
  }

  void note_reply(Contact& contact, const raft::Reply& reply) {
    if (reply.error == ErrorCode::inconsistent_cluster_id)
      return classify(contact, Kind::stranger, "it is of another cluster");
    contact.epoch = unless_negative(reply.epoch);
    if (!contact.epoch) return;
    contact.kind = Kind::controller;
    for (const Listener& leader : reply.leader_endpoints)
      add({leader.host, leader.port}, reply.leader);
  }

  security::ClientSecurity security_;
  std::string cluster_id_;
  net::EventLoop loop_;
  std::list<Contact> contacts_;
  std::list<client::Connection> connections_;
  int calls_ = 0;  // That are yet to end.
};

}  // namespace

std::vector<Contact> contact_controllers(const std::vector<Address>& addresses,
                                         const security::ClientSecurity& security,
                                         const std::string& cluster_id) {
  return ContactRound(security, cluster_id).run(addresses);
}

}  // namespace keelson::tools
