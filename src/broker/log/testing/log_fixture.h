#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/invariant.h"
#include "base/log.h"
#include "broker/log/partition_log.h"
#include "protocol/batch_contents.h"
#include "storage/testing/memory_disk.h"

namespace keelson::broker {

inline void must(const auto& result) {
  INVARIANT(result.has_value(), "{}", result.error().message);
}

// Its tasks run when the test says so, and its alarms never ring.
struct ManualLoop final : Loop {
  struct Silent final : Alarm {
    void set(Instant /*when*/) override {}
  };

  void post(Task task) override { tasks.push_back(std::move(task)); }
  std::unique_ptr<Alarm> make_alarm(Task /*ring*/) override { return std::make_unique<Silent>(); }
  [[nodiscard]] Instant now() const override { return {}; }
  [[nodiscard]] Timestamp wall_time() const override { return time; }

  void run_one() {
    if (tasks.empty()) return;
    Task task = std::move(tasks.front());
    tasks.pop_front();
    task();
  }

  std::deque<Task> tasks;
  Timestamp time{1000s};
};

// All that a log needs around it.
struct LogHost : private Network {
  LogHost() { log::set_level(log::Level::off); }
  std::unique_ptr<Link> connect(Peer /*peer*/, const Address& /*address*/) override { return {}; }

  void drain() {
    while (!halted && !(syncs.tasks.empty() && loop.tasks.empty())) {
      syncs.tasks.empty() ? loop.run_one() : syncs.run_one();
    }
  }
  // Of the process. The caller drops its logs.
  void end() {
    loop.tasks.clear();
    syncs.tasks.clear();
    halted = false;
    disk.fail_after(std::nullopt);
  }

  storage::MemoryDisk disk;
  ManualLoop loop;
  ManualLoop syncs;
  bool halted = false;
  const Environment environment{loop, syncs, syncs,
                                disk, *this, [this](const Error& /*error*/) { halted = true; }};
};

struct TestRecord {
  std::optional<std::string> key;
  std::optional<std::string> value;
  Timestamp timestamp{1000s};
  Offset offset;  // Not read by make_batch().
  Epoch epoch;

  bool operator==(const TestRecord&) const = default;
};

inline Bytes make_batch(BatchHeader header, const std::vector<TestRecord>& records,
                        Compression codec = Compression::none) {
  header.last_offset_delta = static_cast<std::int32_t>(records.size()) - 1;
  BatchRewriter batch(header);
  Offset offset = header.base_offset;
  for (const TestRecord& record : records) {
    Writer payload;
    for (const auto* part : {&record.key, &record.value}) {
      payload.signed_varint(*part ? std::ssize(**part) : -1);
      if (*part) payload.bytes(bytes_of(**part));
    }
    payload.signed_varint(0);
    batch.add({{std::exchange(offset, offset + 1), record.timestamp}, payload.view()});
  }
  return std::move(batch).finish(codec);
}

inline void append_records(const BatchHeader& header, ByteView batch,
                           std::vector<TestRecord>& records) {
  const auto text = [](std::optional<ByteView> part) {
    return part ? std::optional<std::string>(text_of(*part)) : std::nullopt;
  };
  must(for_each_record(header, batch, [&](const DataRecord& record) {
    records.push_back(
        {text(record.key), text(record.value), record.timestamp, record.offset, header.epoch});
  }));
}

// As a consumer reads, so many bytes at a time.
inline std::vector<TestRecord> read_records(PartitionLog& log, std::size_t bytes_max = SIZE_MAX) {
  std::vector<TestRecord> records;
  for (Offset next = log.start();;) {
    const SharedBytes bytes(
        log.read(next, log.end(), bytes_max, true).value().range.read().value());
    if (bytes.empty()) break;
    const std::vector<RecordBatch> batches = RecordBatch::parse_all(bytes).value();
    for (const RecordBatch& batch : batches) {
      append_records(batch.header(), batch.bytes().view(), records);
    }
    next = batches.at(batches.size() - 1).end_offset();
  }
  std::erase_if(records, [&](const TestRecord& record) { return record.offset < log.start(); });
  return records;
}

}  // namespace keelson::broker
