#include "node/snapshotter.h"

#include "base/log.h"
#include "metadata/write_image.h"

namespace keelson::node {
namespace {

constexpr Duration cleaning_period = 60s;
constexpr Duration download_patience = 5s;
constexpr Duration cleaning_delay_max = 10min;
// A burst of writes to a large image would otherwise keep a core and the disk busy with snapshots.
constexpr int rest_per_work = 4;
constexpr Duration rest_max = 30s;

Result<std::uint64_t> write_snapshot(storage::Disk& disk, const storage::Path& directory, LogEnd id,
                                     const storage::SnapshotHeader& header,
                                     const metadata::Image& image, Timestamp now) {
  auto writer = TRY(storage::SnapshotWriter::create(disk, directory, id, header, now));
  const MetadataVersion in_force = image.metadata_version().value();
  metadata::write_image(image, [&](const MetadataRecord& record) { writer.add(record, in_force); });
  return writer.finish();
}

}  // namespace

Snapshotter::Snapshotter(const Environment& environment, const config::MetadataLogConfig& config,
                         storage::Path directory, Replica& replica, const Applied& applied)
    : environment_(environment),
      config_(config),
      directory_(std::move(directory)),
      replica_(replica),
      applied_(applied),
      cleaning_(environment.loop.make_alarm([this] { clean(); })),
      rested_(environment.loop.make_alarm([this] { take_if_due(); })),
      last_taken_(environment.loop.now()),
      last_cleaned_(last_taken_),
      rested_at_(last_taken_) {
  cleaning_->set(last_taken_ + cleaning_period);
  replica_.stats().snapshot_written_at = last_taken_;
}

void Snapshotter::take_if_due() {
  if (applied_.end <= replica_.quorum().log().newest_snapshot()) {
    bytes_at_last_ = applied_.log_bytes;
  } else if (is_due()) {
    // Before the new one and not after, so that a replica just behind us needs no snapshot.
    clean();
    take();
  }
}

bool Snapshotter::is_due() const {
  if (environment_.loop.now() < rested_at_ || applied_.timeline.in_transaction() ||
      !applied_.timeline.stable().metadata_version()) {
    return false;
  }
  const Duration interval = config_.snapshot_interval;
  return applied_.log_bytes - bytes_at_last_ >= config_.bytes_between_snapshots ||
         (interval > 0ms && environment_.loop.now() - last_taken_ >= interval);
}

void Snapshotter::take() {
  rested_at_ = never;
  bytes_at_last_ = applied_.log_bytes;
  last_taken_ = environment_.loop.now();
  const LogEnd id = applied_.end;
  const storage::SnapshotHeader header{applied_.timestamp,
                                       replica_.quorum().history().records_at(id.offset)};

  environment_.background.post(
      [this, id, header, image = applied_.timeline.stable(), now = environment_.loop.wall_time()] {
        const auto size = write_snapshot(environment_.disk, directory_, id, header, image, now);
        if (!size) return environment_.post_halt(size.error());
        log::info("Wrote a snapshot of {} bytes at offset {}", *size, id.offset);
        environment_.loop.post([this, id, bytes = *size] {
          const Instant done = environment_.loop.now();
          replica_.stats().snapshot_written_at = done;
          replica_.stats().snapshot_bytes = bytes;
          rested_at_ = done + std::min(rest_per_work * (done - last_taken_), rest_max);
          rested_->set(rested_at_);
          replica_.step(raft::input::SnapshotTaken{id});
        });
      });
}

void Snapshotter::clean() {
  const Instant now = environment_.loop.now();
  cleaning_->set(now + cleaning_period);
  // A replica that fetches more slowly than we take snapshots would otherwise never finish one.
  if (replica_.snapshot_asked_at() > now - download_patience &&
      now < last_cleaned_ + cleaning_delay_max)
    return;
  last_cleaned_ = now;

  const storage::Retention retention{config_.retention_bytes, config_.retention_age};
  replica_.disk().run(
      [retention, today = environment_.loop.wall_time()](Store& store) {
        return store.oldest_to_keep(retention, today);
      },
      [this](LogEnd base) {
        // Raft stops offering that part of the log before it goes.
        replica_.step(raft::input::Trimmed{base});
        replica_.disk().run([base](Store& store) { return store.remove_before(base); });
      });
}

}  // namespace keelson::node
