#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "protocol/record_batch.h"
#include "sim/data/data_setup.h"
#include "sim/story.h"

namespace keelson::sim {

// The one true history of a partition: what any replica, producer or consumer has been told is
// committed. No two records that are produced have the same value.
class History {
 public:
  History(Story& story, std::string name, DataSetup::Cleanup cleanup)
      : story_(story), name_(std::move(name)), cleanup_(cleanup) {}

  // A replica has this start and this high watermark.
  void on_range(NodeId replica, Offset start, Offset high_watermark);
  // `witness` has read committed batches from `from` on. Returns where the next read starts.
  Offset on_read(NodeId witness, Offset from, const SharedBytes& batches);
  void on_acknowledged(NodeId leader, const RecordBatch& batch, Offset base);

  void allow_deletion_before(Offset offset) { deletable_ = std::max(deletable_, offset); }
  // Retention may delete the log up to its first record of this time or later.
  void allow_expiry_before(Timestamp time);
  // A leader has been elected that may lack committed records, so nothing is promised any more.
  void make_void() { is_void_ = true; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] DataSetup::Cleanup cleanup() const { return cleanup_; }
  [[nodiscard]] Offset committed() const { return committed_; }
  [[nodiscard]] bool is_void() const { return is_void_; }
  // Whether a leader may rightly know nothing of a producer's last batch.
  [[nodiscard]] bool may_forget_producers() const { return is_void_ || deleted_ > Offset(0); }

 private:
  struct Entry {
    std::string key;
    std::string value;
    Timestamp timestamp;
  };

  void on_record(NodeId witness, Offset offset, const RecordView& record);
  void on_gap(NodeId witness, Offset from, Offset until);
  void check_order(const BatchHeader& header, Offset base);

  Story& story_;
  std::string name_;
  DataSetup::Cleanup cleanup_;
  std::map<Offset, Entry> entries_;
  std::unordered_map<std::string, Offset> by_value_;
  std::unordered_map<std::string, Offset> latest_by_key_;
  std::map<std::int64_t, std::map<std::int32_t, Offset>> bases_by_producer_;  // By sequence.
  Offset committed_;
  Offset deletable_;
  Offset deleted_;
  bool is_void_ = false;
};

}  // namespace keelson::sim
