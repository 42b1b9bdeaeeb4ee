#include "metadata/partition_table.h"

#include <array>
#include <bit>
#include <cstring>

namespace keelson::metadata {
namespace {

constexpr int place_bits = 6;
constexpr int chunk_size = 1 << place_bits;

std::int32_t chunk_of(std::int32_t index) { return index >> place_bits; }
int place_of(std::int32_t index) { return index & (chunk_size - 1); }
std::uint64_t bit(int place) { return std::uint64_t{1} << place; }
int count_below(std::uint64_t mask, int place) { return std::popcount(mask & (bit(place) - 1)); }

// A packed partition is a Header, the replicas, their directories, and then each of these lists
// behind its length. Empty lists at the end are left out, which usually leaves only the ISR.
constexpr std::array counted_lists{&Partition::isr, &Partition::elr, &Partition::last_known_elr,
                                   &Partition::adding_replicas, &Partition::removing_replicas};

struct Header {
  NodeId leader;
  Epoch leader_epoch;
  std::int32_t partition_epoch;
  std::int32_t leader_recovery;
  std::uint32_t replica_count;
};

using Words = absl::InlinedVector<std::int32_t, 64>;

template <class T>
void put(Words& words, const T* values, std::size_t count) {
  const std::size_t start = words.size();
  words.resize(start + (count * sizeof(T) / sizeof(std::int32_t)));
  std::memcpy(words.data() + start, values, count * sizeof(T));
}

template <class T>
void take(std::span<const std::int32_t>& words, T* values, std::size_t count) {
  std::memcpy(static_cast<void*>(values), words.data(), count * sizeof(T));
  words = words.subspan(count * sizeof(T) / sizeof(std::int32_t));
}

void take_list(std::span<const std::int32_t>& words, auto& list, std::size_t count) {
  list.resize(count);
  if (count > 0) take(words, list.data(), count);
}

Words pack(const Partition& partition) {
  const Header header{or_minus_one(partition.leader), partition.leader_epoch,
                      partition.partition_epoch,
                      static_cast<std::int32_t>(partition.leader_recovery),
                      static_cast<std::uint32_t>(partition.replicas.size())};
  Words words;
  put(words, &header, 1);
  put(words, partition.replicas.data(), header.replica_count);
  put(words, partition.directories.data(), header.replica_count);
  std::span<NodeIds Partition::* const> lists = counted_lists;
  while (!lists.empty() && (partition.*lists.back()).empty()) lists = lists.first(lists.size() - 1);
  for (const auto member : lists) {
    const NodeIds& list = partition.*member;
    words.push_back(static_cast<std::int32_t>(list.size()));
    put(words, list.data(), list.size());
  }
  return words;
}

void unpack(std::span<const std::int32_t> words, Partition& partition) {
  Header header{};
  take(words, &header, 1);
  partition.leader = unless_negative(header.leader);
  partition.leader_epoch = header.leader_epoch;
  partition.partition_epoch = header.partition_epoch;
  partition.leader_recovery = static_cast<LeaderRecovery>(header.leader_recovery);
  take_list(words, partition.replicas, header.replica_count);
  take_list(words, partition.directories, header.replica_count);
  for (const auto member : counted_lists) {
    std::uint32_t count = 0;
    if (!words.empty()) take(words, &count, 1);
    take_list(words, partition.*member, count);
  }
}

}  // namespace

std::span<const std::int32_t> PartitionTable::Chunk::packed(int place) const {
  const int rank = count_below(present, place);
  const std::uint32_t start = rank == 0 ? 0 : ends[rank - 1];
  return std::span(words).subspan(start, ends[rank] - start);
}

void PartitionTable::Chunk::store(int place, std::span<const std::int32_t> packed) {
  const int rank = count_below(present, place);
  const std::uint32_t start = rank == 0 ? 0 : ends[rank - 1];
  if ((present & bit(place)) == 0) ends.insert(ends.begin() + rank, start);
  present |= bit(place);

  const std::uint32_t old_end = ends[rank];
  const auto new_end = static_cast<std::uint32_t>(start + packed.size());
  if (new_end > old_end) {
    // A vector that doubled its room would leave a third of all partition memory unused.
    const std::size_t needed = words.size() + (new_end - old_end);
    if (needed > words.capacity()) words.reserve(needed + (needed / 4));
    words.insert(words.begin() + old_end, new_end - old_end, 0);
  } else {
    words.erase(words.begin() + new_end, words.begin() + old_end);
  }
  std::ranges::copy(packed, words.begin() + start);
  for (std::uint32_t& end : std::span(ends).subspan(rank)) end += new_end - old_end;
  if (start == old_end && ends.size() == chunk_size) words.shrink_to_fit();
}

void PartitionTable::Chunk::summarize(int place, const Partition& partition) {
  const auto mark = [&](Mask& mask, bool on) {
    mask = on ? mask | bit(place) : mask & ~bit(place);
  };
  mark(leaderless, !partition.leader);
  mark(without_preferred_leader, !partition.has_preferred_leader());

  if (partition.leader) brokers.set(partition.leader->value % brokers.size());
  for (const NodeIds* list : {&partition.replicas, &partition.isr, &partition.elr}) {
    for (const NodeId broker : *list) brokers.set(broker.value % brokers.size());
  }
}

std::optional<Partition> PartitionTable::find(std::int32_t index) const {
  std::optional<Partition> partition;
  const Chunk* chunk = chunks_.find(chunk_of(index));
  if (chunk != nullptr && (chunk->present & bit(place_of(index))) != 0) {
    unpack(chunk->packed(place_of(index)), partition.emplace());
  }
  return partition;
}

void PartitionTable::set(std::int32_t index, const Partition& partition) {
  Chunk& chunk = chunks_.edit(chunk_of(index));
  const int place = place_of(index);
  if ((chunk.present & bit(place)) == 0) ++size_;
  chunk.store(place, pack(partition));
  chunk.summarize(place, partition);
}

void PartitionTable::for_each_in(absl::FunctionRef<Mask(const Chunk&)> select,
                                 Visitor visit) const {
  Partition partition;
  for (const auto& [number, chunk] : chunks_) {
    for (Mask left = select(chunk); left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      unpack(chunk.packed(place), partition);
      visit((number * chunk_size) + place, partition);
    }
  }
}

void PartitionTable::for_each(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.present; }, visit);
}

void PartitionTable::for_each_on(NodeId broker, Visitor visit) const {
  const auto may_hold = [&](const Chunk& chunk) {
    return chunk.brokers.test(broker.value % chunk.brokers.size()) ? chunk.present : 0;
  };
  for_each_in(may_hold, [&](std::int32_t index, const Partition& partition) {
    if (contains(partition.replicas, broker) || contains(partition.isr, broker) ||
        contains(partition.elr, broker) || partition.leader == broker) {
      visit(index, partition);
    }
  });
}

void PartitionTable::for_each_leaderless(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.leaderless; }, visit);
}

void PartitionTable::for_each_without_preferred_leader(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.without_preferred_leader; }, visit);
}

}  // namespace keelson::metadata
