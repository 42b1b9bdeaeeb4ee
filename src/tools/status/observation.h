#pragma once

#include "metadata/census.h"
#include "tools/describe_quorum.h"
#include "tools/metadata/live_log.h"

namespace keelson::tools {

// All that could be learnt of a cluster through its controllers, at one time.
struct Observation {
  struct Replica {
    ReplicaKey key;
    bool is_voter = false;
    std::optional<Address> address;
    std::optional<std::int64_t> lag;  // Neither is known of one that has not fetched.
    std::optional<Duration> silence;

    // Kafka's leader holds a fetch for half a second.
    [[nodiscard]] bool is_up() const { return silence && *silence < 2s; }
  };
  struct Quorum {
    NodeId leader;
    Offset high_watermark;
    std::vector<Replica> replicas;  // Voters first.

    [[nodiscard]] int voters() const;
    // Negative if the leader has already lost its majority.
    [[nodiscard]] int failures_tolerated() const;
  };
  // A controller that was asked directly, for want of a leader.
  struct Contact {
    std::optional<NodeId> id;
    Address address;
    Result<Epoch> epoch;
  };
  struct Metadata {
    metadata::Image image;
    metadata::Census census;
    int recent_elections = 0;
  };
  static constexpr Duration recently = 10min;

  std::string cluster_id;
  std::optional<Epoch> epoch;
  std::optional<Quorum> quorum;
  std::vector<Contact> contacts;
  Result<Metadata> metadata = tl::unexpected(Error());

  [[nodiscard]] std::ptrdiff_t answering() const;  // Of the contacts.
};

// `log` may be kept for the next call, which then fetches only what is new.
Observation observe(const client::Bootstrap& controllers, LiveLog& log);

}  // namespace keelson::tools
