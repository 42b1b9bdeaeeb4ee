#include "raft/voter_history.h"

#include <algorithm>

namespace keelson::raft {

void VoterHistory::restart_at(Offset end, std::span<const ControlRecord> records) {
  entries_ = {Entry()};
  note(end, records);
}

void VoterHistory::append(const RecordBatch& batch) {
  if (batch.is_control()) note(batch.end_offset(), decode_control_batch(batch).value());
}

void VoterHistory::note(Offset from, std::span<const ControlRecord> records) {
  for (const ControlRecord& record : records) {
    const auto* version = std::get_if<KRaftVersionRecord>(&record);
    const auto* voters = std::get_if<VotersRecord>(&record);
    if (version == nullptr && voters == nullptr) continue;

    Entry next = entries_.back();
    next.from = from;
    if (version != nullptr) next.kraft_version = version->kraft_version;
    if (voters != nullptr) next.voters = VoterSet::from_record(*voters);
    entries_.push_back(std::move(next));
  }
}

void VoterHistory::truncate(Offset end) {
  while (entries_.back().from > end) entries_.pop_back();
}

const VoterSet& VoterHistory::voters() const {
  const std::optional<VoterSet>& logged = entries_.back().voters;
  return logged ? *logged : static_voters_;
}

bool VoterHistory::was_voter(const ReplicaKey& replica) const {
  const auto changed = std::ranges::lower_bound(entries_, last_change(), {}, &Entry::from);
  if (changed == entries_.begin()) return false;
  return std::prev(changed)->voters.value_or(static_voters_).contains(replica);
}

std::vector<ControlRecord> VoterHistory::records_at(Offset end) const {
  const Entry& entry = *std::prev(std::ranges::upper_bound(entries_, end, {}, &Entry::from));
  std::vector<ControlRecord> records;
  if (entry.kraft_version == 0) return records;
  records.emplace_back(KRaftVersionRecord{.kraft_version = entry.kraft_version});
  if (entry.voters) records.emplace_back(entry.voters->to_record());
  return records;
}

}  // namespace keelson::raft
