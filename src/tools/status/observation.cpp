#include "tools/status/observation.h"

#include <algorithm>

#include "raft/wire.h"

namespace keelson::tools {
namespace {

// Longer than a failover, and short enough for somebody who is waiting.
constexpr Duration leader_patience = 3s;

Observation::Quorum quorum_of(client::Admin& admin, const QuorumReport& report) {
  Observation::Quorum quorum{report.quorum.leader_id, report.quorum.high_watermark};
  for (const auto* replicas : {&report.quorum.current_voters, &report.quorum.observers}) {
    for (const DescribeQuorumResponse::Replica& described : *replicas) {
      Observation::Replica replica{{described.replica_id, described.replica_directory_id},
                                   replicas != &report.quorum.observers};
      const auto node = std::ranges::find(report.nodes, described.replica_id,
                                          &DescribeQuorumResponse::Node::node_id);
      if (replica.is_voter && node != report.nodes.end() && !node->listeners.empty()) {
        const Address first{node->listeners[0].host, node->listeners[0].port};
        // Of several, the one that we came by, since the others may want another login.
        replica.address =
            node->listeners.size() == 1 ? first : admin.address_of(node->node_id).value_or(first);
      }
      if (described.last_fetch_timestamp >= 0) {
        // Both times are by the leader's clock.
        replica.silence = std::max(
            0ms, Milliseconds(report.leader.last_fetch_timestamp - described.last_fetch_timestamp));
        replica.lag = report.leader.log_end_offset - std::max(described.log_end_offset, Offset(0));
      }
      quorum.replicas.push_back(std::move(replica));
    }
  }
  std::ranges::sort(quorum.replicas, {},
                    [](const auto& replica) { return std::pair(!replica.is_voter, replica.key); });
  return quorum;
}

Result<Observation::Metadata> read_metadata(const client::Bootstrap& controllers, LiveLog& log,
                                            Timestamp now) {
  client::Admin admin(controllers);
  TRY(log.catch_up(admin));
  const auto is_recent = [&](Timestamp election) { return election > now - Observation::recently; };
  return Observation::Metadata{log.state().image(), metadata::take_census(log.state().image()),
                               static_cast<int>(std::ranges::count_if(log.elections(), is_recent))};
}

// Any controller lists the others, and tells its own epoch.
void ask_each(client::Admin& admin, Observation& seen) {
  std::vector<Observation::Contact>& contacts = seen.contacts;
  for (const Address& address : admin.bootstrap().addresses)
    contacts.push_back({.address = address});
  for (std::size_t index = 0; index < contacts.size(); ++index) {
    const Address address = contacts[index].address;
    const auto cluster = admin.call_at(
        address,
        DescribeClusterRequest{.endpoint_type = static_cast<std::int8_t>(admin.bootstrap().kind)});
    if (!cluster || cluster->error_code == ErrorCode::mismatched_endpoint_type) {
      contacts[index].epoch =
          cluster ? fail("{} is a broker", address) : tl::unexpected(cluster.error());
      continue;
    }
    const auto fetched = admin.call_at(address, probing_fetch());
    contacts[index].epoch = fetched ? raft::parse(*fetched, "").epoch : Epoch(-1);
    seen.epoch = std::max(seen.epoch, unless_negative(*contacts[index].epoch));
    if (cluster->error_code == ErrorCode::none) seen.cluster_id = cluster->cluster_id;
    for (const DescribeClusterResponse::Broker& other : cluster->brokers) {
      const Address listed{other.host, static_cast<std::uint16_t>(other.port)};
      const auto known = std::ranges::find(contacts, listed, &Observation::Contact::address);
      (known != contacts.end() ? *known
                               : contacts.emplace_back(Observation::Contact{.address = listed}))
          .id = other.broker_id;
    }
  }
  // One that answered under another name has been asked under its own as well.
  const auto is_named = [](const Observation::Contact& contact) {
    return contact.id && contact.epoch;
  };
  if (std::ranges::any_of(contacts, is_named))
    std::erase_if(contacts, [](const auto& contact) { return !contact.id; });
  std::ranges::stable_sort(contacts, {}, &Observation::Contact::id);
}

}  // namespace

int Observation::Quorum::voters() const {
  return static_cast<int>(std::ranges::count(replicas, true, &Replica::is_voter));
}

int Observation::Quorum::failures_tolerated() const {
  const auto counts = [](const Replica& replica) { return replica.is_voter && replica.is_up(); };
  return static_cast<int>(std::ranges::count_if(replicas, counts)) - ((voters() / 2) + 1);
}

std::ptrdiff_t Observation::answering() const {
  return std::ranges::count_if(contacts, [](const Contact& one) { return one.epoch.has_value(); });
}

Observation observe(const client::Bootstrap& controllers, LiveLog& log) {
  Observation seen;
  client::Admin admin(controllers, leader_patience);
  const Result<QuorumReport> report = describe_quorum(admin);
  if (!report) {
    seen.metadata = tl::unexpected(report.error());
    ask_each(admin, seen);
    return seen;
  }
  seen.cluster_id = admin.cluster_id().value_or("");
  seen.epoch = report->quorum.leader_epoch;
  seen.quorum = quorum_of(admin, *report);
  seen.metadata =
      read_metadata(controllers, log, Timestamp(Milliseconds(report->leader.last_fetch_timestamp)));
  return seen;
}

}  // namespace keelson::tools
