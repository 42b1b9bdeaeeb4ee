#pragma once

#include <cstdint>
#include <optional>

#include "controller/decision.h"

namespace keelson::controller {

enum class Election {
  as_configured,  // Unclean if the topic allows it and there is no other way.
  clean,          // Never unclean, whatever the topic's setting.
  preferred,      // The first replica takes over if it can. The topic's setting is ignored.
  unclean,        // Unclean if there is no other way, whatever the topic's setting.
};

// What a change must know that the image does not show yet.
struct Occasion {
  Election election = Election::as_configured;
  std::optional<NodeId> arriving;  // Being unfenced, so it may lead.
  std::optional<NodeId> leaving;   // Drops out of the ISR, and may not lead.
  bool left_uncleanly = false;     // The leaving broker may have lost data, so it is not eligible.
  bool left_empty = false;         // It has lost its whole log, so it is not even the last resort.
};

// Keeps the order of `brokers`.
NodeIds without(const NodeIds& brokers, const NodeIds& unwanted);

// Whether the broker is in service, and its replica in a directory that is online.
bool is_available(const metadata::Image& image, const metadata::Partition& partition,
                  NodeId broker);

// The replicas in the order in which an unclean election takes them. The others cut their logs to
// the winner's, so those that are likely to hold the most come first.
NodeIds by_likely_contents(const metadata::Partition& partition);

// The one place that writes PartitionChangeRecords. Whatever else a change is for, it completes a
// reassignment that is ready, keeps the ELR, and elects a leader if one is needed.
class PartitionChanger {
 public:
  // Both references must outlive it.
  PartitionChanger(const Context& context, const metadata::Topic& topic, Occasion occasion = {})
      : context_(context), topic_(topic), occasion_(occasion) {}

  // `target` is a copy of `current` in which the caller may have set the replicas with their
  // directories, the reassignment, the ISR and the recovery state. Empty if nothing would change.
  std::optional<PartitionChangeRecord> change(std::int32_t index,
                                              const metadata::Partition& current,
                                              metadata::Partition target);
  std::optional<PartitionChangeRecord> change(std::int32_t index,
                                              const metadata::Partition& current) {
    return change(index, current, current);
  }

 private:
  struct Rules {
    bool elr_enabled;
    bool unclean_allowed;
    std::size_t min_isr;
  };
  struct Winner {
    NodeId broker;
    bool unclean = false;
  };

  [[nodiscard]] Rules look_up_rules() const;
  [[nodiscard]] bool may_lead(const metadata::Partition& partition, NodeId broker) const;
  [[nodiscard]] NodeIds next_elr(const metadata::Partition& current,
                                 const metadata::Partition& target, const Rules& rules) const;
  [[nodiscard]] std::optional<Winner> elect(const metadata::Partition& current,
                                            const metadata::Partition& target,
                                            const Rules& rules) const;
  void install(std::int32_t index, Winner winner, metadata::Partition& target) const;

  const Context& context_;
  const metadata::Topic& topic_;
  Occasion occasion_;
  std::optional<Rules> rules_;  // Looked up on first use: a search passes over most topics.
};

}  // namespace keelson::controller
