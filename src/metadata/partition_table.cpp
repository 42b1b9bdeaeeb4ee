#include "metadata/partition_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/invariant.h"

namespace keelson::metadata {
namespace {

constexpr int place_bits = 6;
constexpr int chunk_size = 1 << place_bits;

std::int32_t chunk_of(std::int32_t index) { return index >> place_bits; }
int place_of(std::int32_t index) { return index & (chunk_size - 1); }
std::uint64_t bit(int place) { return std::uint64_t{1} << place; }

static_assert(chunk_size == PackedRows::rows_max);
using Row = PackedRows::Row;

template <class T>
constexpr std::size_t words_in = sizeof(T) / sizeof(std::int32_t);

class RowWriter {
 public:
  explicit RowWriter(std::span<std::int32_t> row) : rest_(row) {}

  template <class T>
  void put(const T& value) {
    std::memcpy(rest_.data(), &value, sizeof value);
    rest_ = rest_.subspan(words_in<T>);
  }
  void put_list(const NodeIds& brokers) {
    put(static_cast<std::uint32_t>(brokers.size()));
    for (const NodeId broker : brokers) put(broker);
  }

 private:
  std::span<std::int32_t> rest_;
};

class RowReader {
 public:
  explicit RowReader(Row row) : rest_(row) {}

  template <class T>
  T take() {
    T value;
    std::memcpy(static_cast<void*>(&value), rest_.data(), sizeof value);
    rest_ = rest_.subspan(words_in<T>);
    return value;
  }
  // The end of the row reads as an empty list.
  Row take_list() {
    if (rest_.empty()) return {};
    const auto count = take<std::uint32_t>();
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

 private:
  Row rest_;
};

// A list mostly has the length that it had for the last partition, and then this is only a copy.
template <class List>
void unpack_list(Row words, List& list) {
  const std::size_t count = words.size() / words_in<typename List::value_type>;
  if (list.size() != count) list.resize(count);
  RowReader in(words);
  for (auto& item : list) item = in.take<typename List::value_type>();
}

// An assignment is the replicas, and then the directory of each.
constexpr std::size_t words_per_replica = words_in<NodeId> + words_in<Uuid>;

Row replicas_in(Row assignment) { return assignment.first(assignment.size() / words_per_replica); }

bool holds_assignment(Row row, const Partition& partition) {
  RowReader in(row.subspan(replicas_in(row).size()));
  return std::ranges::equal(replicas_in(row), partition.replicas, {}, {}, &NodeId::value) &&
         std::ranges::all_of(partition.directories, [&](Uuid id) { return id == in.take<Uuid>(); });
}

// A state is a Header and then these lists. Those at the end are usually empty, and are left out.
constexpr std::array state_lists{&Partition::isr, &Partition::elr, &Partition::last_known_elr,
                                 &Partition::adding_replicas, &Partition::removing_replicas};

struct Header {
  NodeId leader;
  Epoch leader_epoch;
  std::int32_t partition_epoch;
  std::int32_t leader_recovery;
};

bool is_on(NodeId broker, Row assignment, Row state) {
  const auto has_it = [&](Row list) { return std::ranges::count(list, broker.value) > 0; };
  RowReader in(state);
  return unless_negative(in.take<Header>().leader) == broker || has_it(replicas_in(assignment)) ||
         has_it(in.take_list()) /* The ISR. */ || has_it(in.take_list()) /* The ELR. */;
}

}  // namespace

PartitionTable::Mask PartitionTable::Chunk::may_be_on(NodeId broker) const {
  return brokers.test(broker.value % brokers.size()) ? present : 0;
}

void PartitionTable::Chunk::unpack(int place, Partition& partition) const {
  const Row assignment = (*assignments)[place];
  unpack_list(replicas_in(assignment), partition.replicas);
  unpack_list(assignment.subspan(partition.replicas.size()), partition.directories);

  RowReader state(states[place]);
  const auto header = state.take<Header>();
  partition.leader = unless_negative(header.leader);
  partition.leader_epoch = header.leader_epoch;
  partition.partition_epoch = header.partition_epoch;
  partition.leader_recovery = static_cast<LeaderRecovery>(header.leader_recovery);
  for (const auto list : state_lists) unpack_list(state.take_list(), partition.*list);
}

void PartitionTable::Chunk::store(int place, const Partition& partition) {
  present |= bit(place);
  if (!holds_assignment((*assignments)[place], partition)) {
    RowWriter assignment(
        assignments.edit().reset(place, partition.replicas.size() * words_per_replica));
    for (const NodeId replica : partition.replicas) assignment.put(replica);
    for (const Uuid& directory : partition.directories) assignment.put(directory);
  }

  std::span<NodeIds Partition::* const> lists = state_lists;
  while (!lists.empty() && (partition.*lists.back()).empty()) lists = lists.first(lists.size() - 1);
  std::size_t length = words_in<Header>;
  for (const auto list : lists) length += 1 + (partition.*list).size();

  RowWriter state(states.reset(place, length));
  state.put(Header{or_minus_one(partition.leader), partition.leader_epoch,
                   partition.partition_epoch,
                   static_cast<std::int32_t>(partition.leader_recovery)});
  for (const auto list : lists) state.put_list(partition.*list);
}

void PartitionTable::Chunk::summarize(int place, const Partition& partition) {
  const auto mark = [&](Mask& mask, bool on) {
    mask = on ? mask | bit(place) : mask & ~bit(place);
  };
  mark(leaderless, !partition.leader);
  mark(without_preferred_leader, !partition.has_preferred_leader());
  mark(reassigning, partition.is_reassigning());

  if (partition.leader) brokers.set(partition.leader->value % brokers.size());
  for (const NodeIds* list : {&partition.replicas, &partition.isr, &partition.elr}) {
    for (const NodeId broker : *list) brokers.set(broker.value % brokers.size());
  }
}

std::optional<Partition> PartitionTable::find(std::int32_t index) const {
  std::optional<Partition> partition;
  const Chunk* chunk = chunks_.find(chunk_of(index));
  if (chunk != nullptr && (chunk->present & bit(place_of(index))) != 0) {
    chunk->unpack(place_of(index), partition.emplace());
  }
  return partition;
}

void PartitionTable::set(std::int32_t index, const Partition& partition) {
  INVARIANT(partition.directories.size() == partition.replicas.size(),
            "{} directories for {} replicas", partition.directories.size(),
            partition.replicas.size());
  Chunk& chunk = chunks_.edit(chunk_of(index));
  const int place = place_of(index);
  if ((chunk.present & bit(place)) == 0) ++size_;
  chunk.store(place, partition);
  chunk.summarize(place, partition);
}

void PartitionTable::for_each_in(absl::FunctionRef<Mask(const Chunk&)> select,
                                 Visitor visit) const {
  Partition partition;
  for (const auto& [number, chunk] : chunks_) {
    for (Mask left = select(chunk); left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      chunk.unpack(place, partition);
      visit((number * chunk_size) + place, partition);
    }
  }
}

void PartitionTable::for_each(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.present; }, visit);
}

void PartitionTable::for_each_on(NodeId broker, Visitor visit) const {
  const auto select = [&](const Chunk& chunk) {
    Mask found = 0;
    for (Mask left = chunk.may_be_on(broker); left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      if (is_on(broker, (*chunk.assignments)[place], chunk.states[place])) found |= bit(place);
    }
    return found;
  };
  for_each_in(select, visit);
}

std::size_t PartitionTable::at_most_on(NodeId broker) const {
  std::size_t count = 0;
  for (const auto& [number, chunk] : chunks_) count += std::popcount(chunk.may_be_on(broker));
  return count;
}

void PartitionTable::for_each_leaderless(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.leaderless; }, visit);
}

void PartitionTable::for_each_reassigning(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.reassigning; }, visit);
}

void PartitionTable::for_each_without_preferred_leader(Visitor visit) const {
  for_each_in([](const Chunk& chunk) { return chunk.without_preferred_leader; }, visit);
}

}  // namespace keelson::metadata
