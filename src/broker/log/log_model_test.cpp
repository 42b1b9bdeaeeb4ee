// Random work on one log, with crashes at any write, against a list of what it should hold.

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "broker/log/testing/log_fixture.h"
#include "storage/file_names.h"

namespace keelson::broker {
namespace {

class LogModel : LogHost {
 public:
  explicit LogModel(std::uint64_t seed)
      : random_(seed),
        config_(std::make_shared<const LogConfig>(
            LogConfig{.segment_bytes = one_in(3) ? 12000U : 1500U,
                      .flush_messages = one_in(6) ? 1 : INT64_MAX,
                      .retention_bytes = one_in(3) ? std::optional(4000) : std::nullopt,
                      .compacts = one_in(2),
                      .dirty_ratio_min = 0,
                      .tombstone_retention = 10ms})) {
    must(disk.make_directories(folder_));
    log_ = PartitionLog::create(environment, folder_, {}).value();
    log_->set_config(config_);
  }

  void step() {
    loop.time += 1ms;
    if (one_in(15)) disk.fail_after(random_.below(25));
    written_ = log_->end();
    if (!act() || halted || one_in(60)) crash();
    if (one_in(20)) verify();
  }

 private:
  struct Entry {
    TestRecord record;
    Offset batch_base;
    std::int64_t producer;
  };

  bool one_in(std::uint64_t odds) { return random_.below(odds) == 0; }
  Offset between(Offset low, Offset high) {
    return low + static_cast<std::int64_t>(random_.below(high - low + 1));
  }

  Result<> act() {
    const std::uint64_t choice = random_.below(100);
    if (choice < 50) return append();
    if (choice < 55) return truncate();
    if (choice < 56) return restart();
    if (choice < 60) return close();
    if (choice < 66) return retain();
    if (choice < 74) return clean();
    if (choice < 84) log_->raise_high_watermark(between(log_->high_watermark(), log_->end()));
    committed_ = std::max(committed_, log_->high_watermark());
    if (choice >= 96) {
      drain();
      if (!halted) durable_ = std::max(durable_, rolled_at_);
    } else if (choice >= 84) {
      (one_in(2) ? syncs : loop).run_one();
    }
    return {};
  }

  Offset newest_segment() {
    Offset newest;
    const std::vector<std::string> names = disk.list(folder_).value();
    for (const std::string& name : names)
      newest = storage::parse_segment_name(name).value_or(newest);
    return newest;
  }

  Result<> append() {
    Bytes bytes;
    Offset next = log_->end();
    for (std::uint64_t batches = 1 + random_.below(2); batches > 0; --batches) {
      if (one_in(10)) epoch_ = epoch_ + 1;
      const BatchHeader header{.base_offset = next,
                               .epoch = epoch_,
                               .producer_id = static_cast<std::int64_t>(random_.below(4)),
                               .producer_epoch = 0,
                               .base_sequence = static_cast<std::int32_t>(next.value)};
      std::vector<TestRecord> records(1 + random_.below(3));
      for (TestRecord& record : records) {
        record = {fmt::to_string(random_.below(8)), fmt::to_string(random_()),
                  loop.time + Milliseconds(random_.below(20)), std::exchange(next, next + 1),
                  epoch_};
        one_in(5) ? record.value.reset() : record.value->resize(20 + random_.below(300));
        entries_[record.offset] = {record, header.base_offset, header.producer_id};
      }
      const Bytes batch =
          make_batch(header, records, one_in(8) ? Compression::lz4 : Compression::none);
      bytes.insert(bytes.end(), batch.begin(), batch.end());
    }
    const Offset before = newest_segment();
    TRY(log_->append(bytes));
    written_ = next;
    if (newest_segment() != before) rolled_at_ = newest_segment();
    if (config_->flush_messages == 1) durable_ = next;
    return {};
  }

  void forget_from(Offset end) {
    entries_.erase(entries_.lower_bound(end), entries_.end());
    for (Offset* mark : {&durable_, &rolled_at_, &written_, &committed_, &deleted_}) {
      *mark = std::min(*mark, end);
    }
  }

  // Only an unclean election cuts what is committed, and compaction cannot be undone.
  Result<> truncate() {
    const Offset lowest = config_->compacts || !one_in(5) ? committed_ : deleted_;
    const auto cut = entries_.lower_bound(between(std::max(lowest, deleted_), log_->end()));
    if (cut == entries_.end() || cut->second.batch_base < std::max(lowest, deleted_)) return {};
    written_ = cut->second.batch_base;
    durable_ = std::min(durable_, written_);
    TRY(log_->truncate(cut->first));
    EXPECT_EQ(log_->end(), written_);
    forget_from(written_);
    epoch_ = epoch_ + 1;
    return {};
  }

  Result<> restart() {
    const Offset start = deleted_ = log_->end() + 10;
    written_ = durable_ = rolled_at_ = Offset(0);
    TRY(log_->restart_at(start));
    entries_.clear();
    written_ = durable_ = committed_ = start;
    return {};
  }

  Result<> close() {
    drain();
    if (halted) return {};
    TRY(log_->close());
    durable_ = log_->end();
    reopen(true, one_in(2));
    return {};
  }

  Result<> retain() {
    if (one_in(4)) log_->raise_start(between(log_->start(), log_->high_watermark()));
    const Offset high_watermark = log_->high_watermark();
    const Offset start = log_->start();
    const Result<> done = log_->enforce_retention(24h);
    EXPECT_LE(log_->start(), config_->retention_bytes ? high_watermark : start);
    deleted_ = std::max(deleted_, log_->start());
    return done;
  }

  // The cleaner works while the log goes on, so its result comes in a later step.
  Result<> clean() {
    if (auto cleaned = std::exchange(cleaned_, std::nullopt)) {
      return log_->install(cleaned->first, cleaned->second);
    }
    const std::optional<CompactionPlan> plan = TRY(log_->plan_compaction());
    if (plan) cleaned_.emplace(*plan, TRY(compact(disk, *plan, one_in(3) ? 300 : SIZE_MAX, false)));
    return {};
  }

  void crash() { reopen(false, one_in(2)); }

  void reopen(bool was_closed, bool with_power) {
    Offset floor = written_;
    cleaned_.reset();
    for (log_.reset(); !log_; with_power = one_in(2)) {
      end();
      if (with_power) {
        disk.lose_power(random_, one_in(2));
        floor = std::min(floor, durable_);
      }
      if (one_in(3)) disk.fail_after(random_.below(10));
      const auto opened = PartitionLog::open(environment, folder_, was_closed);
      if (!opened && !disk.has_failed()) throw std::runtime_error(opened.error().message);
      log_ = opened.value_or(nullptr);
    }
    log_->set_config(config_);
    EXPECT_GE(log_->end(), floor);
    EXPECT_LE(log_->start(), deleted_);
    EXPECT_FALSE(was_closed && log_->was_cut());
    forget_from(log_->end());
    rolled_at_ = {};
    verify();
  }

  void verify() {
    const std::vector<TestRecord> records = read_records(*log_, one_in(2) ? SIZE_MAX : 700);
    verify_records(records);
    verify_searches(records);
    verify_producers();
  }

  void verify_records(const std::vector<TestRecord>& records) {
    std::set<Offset> present;
    for (const TestRecord& record : records) {
      ASSERT_TRUE(present.empty() || *present.rbegin() < record.offset);
      present.insert(record.offset);
      ASSERT_TRUE(entries_.contains(record.offset) && entries_[record.offset].record == record)
          << "offset " << record.offset.value;
      if (record.offset < deleted_) continue;
      ASSERT_EQ(log_->epochs().at(record.offset), record.epoch) << record.offset.value;
    }
    // Going backwards, by key: whether a later record is committed, and a later tombstone gone.
    std::set<std::string> superseded;
    std::set<std::string> erased;
    for (auto at = entries_.rbegin(); at != entries_.rend() && at->first >= log_->start(); ++at) {
      const TestRecord& record = at->second.record;
      if (present.contains(record.offset)) {
        ASSERT_FALSE(erased.contains(*record.key)) << record.offset.value << " is back";
      } else {
        ASSERT_TRUE(config_->compacts && record.offset < committed_ &&
                    (superseded.contains(*record.key) || !record.value))
            << record.offset.value << " is lost";
        if (!record.value) erased.insert(*record.key);
      }
      if (record.offset < committed_) superseded.insert(*record.key);
    }
  }

  void verify_searches(const std::vector<TestRecord>& records) {
    if (records.empty()) return;
    for (int round = 0; round < 5; ++round) {
      const Timestamp wanted = records[random_.below(records.size())].timestamp;
      const auto first = std::ranges::find_if(
          records, [&](const TestRecord& record) { return record.timestamp >= wanted; });
      const auto found = log_->find(wanted, log_->end()).value();
      ASSERT_EQ(found ? found->offset.value : -1, first->offset.value);
    }
    const auto latest = log_->find_latest(log_->end()).value();
    ASSERT_EQ(latest ? latest->offset.value : -1,
              std::ranges::max_element(records, {}, &TestRecord::timestamp)->offset.value);
  }

  void verify_producers() {
    for (const auto& [id, producer] : log_->producers().producers()) {
      ASSERT_LT(producer.batches.back().last_offset, log_->end());
    }
    std::map<std::int64_t, Offset> last;
    for (const auto& [offset, entry] : entries_) last[entry.producer] = offset;
    for (const auto& [id, offset] : last) {
      if (offset < deleted_ || (config_->compacts && offset < committed_)) continue;
      ASSERT_EQ(log_->producers().producers().at(id).batches.back().last_offset, offset);
    }
  }

  Random random_;
  const storage::Path folder_ = "/logs/topic-0";
  std::shared_ptr<const LogConfig> config_;
  std::shared_ptr<PartitionLog> log_;
  std::optional<std::pair<CompactionPlan, Compacted>> cleaned_;

  std::map<Offset, Entry> entries_;
  Epoch epoch_;
  Offset written_;    // A kill leaves at least this much,
  Offset durable_;    // and a loss of power this much.
  Offset rolled_at_;  // Durable once the background has run.
  Offset committed_;
  Offset deleted_;  // A crash may bring the start back before it, but with no hole.
};

TEST(PartitionLog, KeepsWhatItMustThroughRandomWorkAndCrashes) {
  for (std::uint64_t seed = 1; seed <= 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    LogModel model(seed);
    for (int step = 0; step < 250 && !HasFailure(); ++step) model.step();
  }
}

}  // namespace
}  // namespace keelson::broker
