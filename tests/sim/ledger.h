#pragma once

#include <map>
#include <set>
#include <string>

#include "metadata/timeline.h"
#include "protocol/record_batch.h"

namespace keelson::sim {

// The one true history: every batch that any node has called committed, replayed apart from them.
class Ledger {
 public:
  struct Entry {
    RecordBatch batch;
    metadata::Timeline after;
  };

  explicit Ledger(bool unclean_elections) : unclean_elections_(unclean_elections) {}

  // `in_session` are the brokers that Kafka would not have given up on yet.
  [[nodiscard]] Result<> append(const RecordBatch& batch, const NodeIds& in_session);

  [[nodiscard]] LogEnd end() const { return end_; }
  // By the offset at which each ends.
  [[nodiscard]] const std::map<Offset, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Entry* ending_at(Offset end) const;
  [[nodiscard]] const metadata::Image& image() const { return timeline_.stable(); }
  // Whether the client's quota was ever set to this value.
  [[nodiscard]] bool has_quota(const std::string& client, double value) const {
    return quotas_.contains({client, value});
  }

 private:
  [[nodiscard]] Result<> check_election(const PartitionChangeRecord& change,
                                        const NodeIds& in_session) const;

  bool unclean_elections_;
  LogEnd end_;
  metadata::Timeline timeline_;
  std::map<Offset, Entry> entries_;
  std::set<std::pair<std::string, double>> quotas_;
};

}  // namespace keelson::sim
