#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include <absl/functional/function_ref.h>

#include "metadata/packed_rows.h"
#include "metadata/partition.h"
#include "metadata/persistent_map.h"

namespace keelson::metadata {

// The partitions of one topic. They are kept packed, at 100 bytes for three replicas, in chunks of
// 64 neighbours: the unit that copies of the table share, and that a search can skip.
class PartitionTable {
 public:
  // Called in index order. The partition is unpacked for the call and does not outlive it.
  using Visitor = absl::FunctionRef<void(std::int32_t index, const Partition& partition)>;

  [[nodiscard]] std::int32_t size() const { return size_; }
  [[nodiscard]] std::optional<Partition> find(std::int32_t index) const;

  void for_each(Visitor visit) const;
  // Those with the broker as leader, or among the replicas, the ISR or the ELR.
  void for_each_on(NodeId broker, Visitor visit) const;
  // At least as many as for_each_on() would visit, and far quicker to tell.
  [[nodiscard]] std::size_t at_most_on(NodeId broker) const;
  void for_each_leaderless(Visitor visit) const;
  void for_each_reassigning(Visitor visit) const;
  void for_each_without_preferred_leader(Visitor visit) const;

  void set(std::int32_t index, const Partition& partition);

  bool operator==(const PartitionTable&) const = default;

 private:
  using Mask = std::uint64_t;  // One bit for each place in a chunk.

  struct Chunk {
    Mask present = 0;
    Mask leaderless = 0;
    Mask reassigning = 0;
    Mask without_preferred_leader = 0;
    // By id modulo the size, every broker that has appeared here. A stale bit costs only a scan.
    std::bitset<1024> brokers;
    // Replicas and directories are two thirds of the bytes. Apart, no election has to copy them.
    CopyOnWrite<PackedRows> assignments;
    PackedRows states;

    [[nodiscard]] Mask may_be_on(NodeId broker) const;
    void unpack(int place, Partition& partition) const;
    void store(int place, const Partition& partition);
    void summarize(int place, const Partition& partition);

    bool operator==(const Chunk& other) const {
      return present == other.present && states == other.states &&
             *assignments == *other.assignments;
    }
  };

  void for_each_in(absl::FunctionRef<Mask(const Chunk&)> select, Visitor visit) const;

  PersistentMap<std::int32_t, Chunk> chunks_;
  std::int32_t size_ = 0;
};

}  // namespace keelson::metadata
