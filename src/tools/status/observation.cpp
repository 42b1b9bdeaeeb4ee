#include "tools/status/observation.h"

#include <algorithm>

#include "base/text.h"
#include "config/node_config.h"
#include "tools/admin/configs.h"
#include "tools/live_quorum.h"
#include "tools/status/cross_check.h"

namespace keelson::tools {
namespace {

// Longer than a failover, and short enough for somebody who is waiting.
constexpr Duration leader_patience = 3s;

Observation::Quorum quorum_of(client::Admin& admin, const LiveQuorum& live) {
  const QuorumReport& report = live.report;
  Observation::Quorum quorum{report.quorum.leader_id, report.quorum.high_watermark};
  for (const auto* replicas : {&report.quorum.current_voters, &report.quorum.observers}) {
    for (const DescribeQuorumResponse::Replica& described : *replicas) {
      Observation::Replica replica{key_of(described), replicas != &report.quorum.observers,
                                   live.is_up(described), live.has_caught_up(described)};
      if (replica.is_voter) {
        if (const auto listed = admin.address_of(replica.key.id)) replica.advertised = *listed;
        const std::vector<Address> stored = report.addresses_of(replica.key.id);
        // Of several, the one that we came by, since the others may want another login.
        if (stored.size() > 1) replica.address = replica.advertised;
        if (!replica.address && !stored.empty()) replica.address = stored.front();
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

NodeIds unfenced_brokers(const metadata::Image& image) {
  NodeIds ids;
  for (const auto& [id, broker] : image.brokers) {
    if (!broker.fenced) ids.push_back(id);
  }
  return ids;
}

// The default, if the leader will not say.
Duration session_timeout_of(client::Admin& admin, NodeId leader) {
  const auto configs = fetch_configs(admin, metadata::ConfigResourceType::broker,
                                     std::array{fmt::to_string(leader.value)}, false);
  if (configs) {
    for (const auto& setting : configs->front()) {
      const auto millis = parse_integer<std::int32_t>(setting.value.value_or(""));
      if (setting.name == "broker.session.timeout.ms" && millis) return Milliseconds(*millis);
    }
  }
  return config::ControllerConfig().broker_session_timeout;
}

// A broker whose heartbeats are refused still fetches. It shows only by being fenced, once a leader
// has lasted for a session and has then looked.
NodeIds unconfirmed_brokers(client::Admin& admin, const LiveLog& log, NodeId leader,
                            Timestamp now) {
  const std::optional<Offset> rebuilt_at = log.rebuilt_at();
  if (!rebuilt_at) return {};
  const Duration enough = session_timeout_of(admin, leader) * 5 / 4;
  std::vector<Timestamp> times = log.elections();
  times.push_back(now);
  const auto lasted = [&](Timestamp from, Timestamp to) { return to - from > enough; };
  if (std::ranges::adjacent_find(times, lasted) != times.end()) return {};

  NodeIds ids;
  for (const auto& [id, broker] : log.state().image().brokers) {
    if (!broker.fenced && broker.broker_epoch.value < rebuilt_at->value) ids.push_back(id);
  }
  return ids;
}

Result<Observation::Metadata> read_metadata(client::Admin& admin, LiveLog& log,
                                            const QuorumReport& report) {
  TRY(log.catch_up(admin));
  const Timestamp now{Milliseconds(report.leader.last_fetch_timestamp)};
  const auto is_recent = [&](Timestamp election) { return election > now - Observation::recently; };
  return Observation::Metadata{log.state().image(), metadata::take_census(log.state().image()),
                               static_cast<int>(std::ranges::count_if(log.elections(), is_recent)),
                               unconfirmed_brokers(admin, log, report.quorum.leader_id, now)};
}

Observation ask_each(const client::Admin& admin, const Error& why) {
  const client::Bootstrap& controllers = admin.bootstrap();
  Observation seen{.contacts = contact_controllers(controllers.addresses, controllers.security, ""),
                   .refusal = admin.refusal(),
                   .metadata = tl::unexpected(why)};
  for (const Contact& contact : seen.contacts) {
    seen.epoch = std::max(seen.epoch, contact.epoch);
    if (!contact.cluster_id.empty()) seen.cluster_id = contact.cluster_id;
  }
  // One that answered under another name has been asked under its own as well.
  const auto is_named = [](const Contact& contact) { return contact.id && contact.answers(); };
  if (std::ranges::any_of(seen.contacts, is_named) &&
      std::ranges::any_of(seen.contacts,
                          [](const Contact& one) { return !one.registered.empty(); }))
    std::erase_if(seen.contacts, [](const Contact& contact) { return !contact.id; });
  std::ranges::stable_sort(seen.contacts, {}, &Contact::id);
  return seen;
}

}  // namespace

int Observation::Quorum::voters() const {
  return static_cast<int>(std::ranges::count(replicas, true, &Replica::is_voter));
}

int Observation::Quorum::voters_up() const {
  return static_cast<int>(std::ranges::count_if(
      replicas, [](const Replica& replica) { return replica.is_voter && replica.is_up; }));
}

int Observation::Quorum::failures_tolerated() const {
  const auto counts = [](const Replica& replica) {
    return replica.is_voter && replica.is_up && replica.has_caught_up && !replica.address_fault;
  };
  const int sound = static_cast<int>(std::ranges::count_if(replicas, counts));
  return std::max(0, sound - ((voters() / 2) + 1));
}

std::ptrdiff_t Observation::answering() const {
  return std::ranges::count_if(contacts, &Contact::answers);
}

Observation observe(const client::Bootstrap& controllers, LiveLog& log) {
  client::Admin admin(controllers, leader_patience);
  if (const auto first = describe_quorum(admin); !first) return ask_each(admin, first.error());
  // The log may take long, so it is read first, and what is new in it again at the end.
  client::Admin reader(controllers);
  const Result<> was_read = log.catch_up(reader);
  const Result<LiveQuorum> live = watch_quorum(admin, unfenced_brokers(log.state().image()));
  if (!live) return ask_each(admin, live.error());

  Observation seen{admin.cluster_id().value_or(""), live->report.quorum.leader_epoch,
                   quorum_of(admin, *live)};
  seen.metadata = was_read.and_then([&] { return read_metadata(reader, log, live->report); });
  cross_check(controllers, *live, seen);
  return seen;
}

}  // namespace keelson::tools
