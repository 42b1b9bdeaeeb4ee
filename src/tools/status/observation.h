#pragma once

#include "metadata/census.h"
#include "tools/contacts.h"
#include "tools/metadata/live_log.h"

namespace keelson::tools {

// All that could be learnt of a cluster through its controllers, at one time.
struct Observation {
  struct Replica {
    ReplicaKey key;
    bool is_voter = false;
    bool is_up = false;  // It has fetched since we began to look.
    bool has_caught_up = false;
    std::optional<std::int64_t> lag;  // Neither is known of one that has not fetched.
    std::optional<Duration> silence;

    // Of a voter: where the voter set has it, where its registration has, and what is wrong there.
    std::optional<Address> address;
    std::optional<Address> advertised;
    std::optional<std::string> address_fault;
  };
  struct Quorum {
    NodeId leader;
    Offset high_watermark;
    std::vector<Replica> replicas;  // Voters first.
    // Addresses of voters that do not answer, which may be due to where we are.
    std::set<Address> unchecked;

    [[nodiscard]] int voters() const;
    [[nodiscard]] int voters_up() const;
    [[nodiscard]] int failures_tolerated() const;
  };
  struct Metadata {
    metadata::Image image;
    metadata::Census census;
    int recent_elections = 0;
    // Brokers that are unfenced only on the word of the copy that the quorum was rebuilt from.
    NodeIds unconfirmed;
  };
  static constexpr Duration recently = 10min;

  std::string cluster_id;
  std::optional<Epoch> epoch;
  std::optional<Quorum> quorum;
  std::vector<Contact> rivals;    // The leaders of other quorums with this cluster id.
  std::vector<Contact> contacts;  // Only for want of a leader.
  std::optional<Error> refusal;   // If our own settings or rights kept us from the leader.
  Result<Metadata> metadata = tl::unexpected(Error());

  [[nodiscard]] std::ptrdiff_t answering() const;  // Of the contacts.
};

// `log` may be kept for the next call, which then fetches only what is new.
Observation observe(const client::Bootstrap& controllers, LiveLog& log);

}  // namespace keelson::tools
