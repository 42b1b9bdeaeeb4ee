#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/topic_messages.h"
#include "sim/setup.h"

namespace keelson::sim {

// The shape of a cluster with real brokers.
struct DataSetup {
  enum class Cleanup { none, delete_records, retention, compaction };
  // Which unclean restarts there are.
  enum class Harm {
    kills,     // Any number, but the page cache survives.
    power,     // Of any kind, on fewer than min.insync.replicas brokers at a time.
    reckless,  // Any at all, so a partition may lose what its last leader has.
  };
  enum class UncleanElections { never, when_asked, by_config };
  struct Topic {
    std::int32_t partitions;
    Cleanup cleanup;
  };

  static constexpr NodeId first_broker{101};
  static constexpr std::int16_t replication_factor = 3;
  static constexpr Milliseconds retention = 1500ms;

  Setup quorum;
  int brokers = 3;
  std::map<std::string, Topic> topics;
  std::size_t min_insync_replicas = 2;
  Harm harm = Harm::kills;
  // Unless never, `quorum` must allow them too.
  UncleanElections unclean_elections = UncleanElections::never;
  bool reassigns = false;
  bool deletes_topics = false;
  std::int32_t segment_bytes = 2000;
  std::int32_t fetch_bytes = 1 << 20;
  Duration lag_max = 1s;

  static DataSetup draw(Scheduler& scheduler);
  [[nodiscard]] std::string to_string() const;

  [[nodiscard]] bool may_lose_records() const {
    return harm == Harm::reckless || unclean_elections != UncleanElections::never;
  }
  [[nodiscard]] std::vector<NodeId> broker_ids() const;
  [[nodiscard]] config::NodeConfig config_of(NodeId id) const;
  [[nodiscard]] CreateTopicsRequest creation_of(const std::string& topic) const;
};

}  // namespace keelson::sim
