#include "node/commit_feed.h"

namespace keelson::node {
namespace {

constexpr std::size_t delivery_bytes = mebibyte;
constexpr int in_flight_max = 8;

}  // namespace

void CommitFeed::advance() {
  const raft::Quorum& quorum = replica_.quorum();
  const Offset committed = quorum.committed();
  while (!reading_ && in_flight_ < in_flight_max && std::max(next_, nothing_below_) < committed) {
    // Our own snapshots are never ahead of us, so this one was on disk at start-up or was fetched.
    if (const LogEnd snapshot = quorum.log().newest_snapshot(); snapshot.offset > next_) {
      load(snapshot);
    } else if (auto batches = replica_.cache().read(next_, delivery_bytes); batches.empty()) {
      read_from_disk(committed);
    } else if (!deliver(std::move(batches), committed)) {
      nothing_below_ = committed;
    }
  }
  replica_.cache().evict(next_);
}

void CommitFeed::on_applied() {
  --in_flight_;
  advance();
}

void CommitFeed::load(LogEnd snapshot) {
  ++replica_.stats().snapshots_loaded;
  reading_ = true;
  replica_.disk().run([snapshot](Store& store) { return store.open_snapshot(snapshot); },
                      [this, snapshot](storage::SnapshotReader reader) {
                        reading_ = false;
                        next_ = snapshot.offset;
                        ++in_flight_;
                        controller_.post([this, snapshot, reader = std::move(reader)]() mutable {
                          machine_.load(snapshot, std::move(reader));
                        });
                        advance();
                      });
}

// What lies past `committed` when the read is asked for may be cut before it is done.
void CommitFeed::read_from_disk(Offset committed) {
  reading_ = true;
  const raft::ReadLog wanted{next_, delivery_bytes};
  replica_.disk().run([wanted](Store& store) { return store.read(wanted); },
                      [this, committed](std::vector<RecordBatch> batches) {
                        reading_ = false;
                        if (!deliver(std::move(batches), committed)) nothing_below_ = committed;
                        advance();
                      });
}

bool CommitFeed::deliver(std::vector<RecordBatch> batches, Offset committed) {
  std::erase_if(batches, [&](const RecordBatch& batch) { return batch.end_offset() > committed; });
  if (batches.empty()) return false;
  next_ = batches.back().end_offset();
  ++in_flight_;
  controller_.post([this, batches = std::move(batches)] { machine_.replay(batches); });
  return true;
}

}  // namespace keelson::node
