#include "tools/metadata/live_log.h"

#include "raft/wire.h"
#include "tools/describe_quorum.h"
#include "tools/progress.h"
#include "tools/recovery/leap.h"

namespace keelson::tools {
namespace {

constexpr std::size_t fetch_bytes = 8 * mebibyte;

auto anonymous(const auto& request) {
  auto rendered = raft::render(request, "");
  rendered.cluster_id.reset();
  return rendered;
}

Result<raft::Reply> ask(client::Admin& admin, const auto& request) {
  raft::Reply reply = raft::parse(TRY(admin.call(anonymous(request))), "");
  if (reply.error != ErrorCode::cluster_authorization_failed) return reply;
  return fail(
      "reading the metadata log needs the right ClusterAction on the cluster; give "
      "--command-config a principal that has it");
}

// Takes the whole batches off the front of `bytes`. `state` starts with the first.
Result<> take_batches(Bytes& bytes, LogEnd id, std::optional<Replayed>& state) {
  const SharedBytes shared(std::move(bytes));
  std::size_t taken = 0;
  for (const RecordBatch& batch : TRY(RecordBatch::parse_all(shared))) {
    taken += batch.bytes().size();
    if (!state) {
      state = Replayed::begin_snapshot(id, TRY(storage::read_snapshot_header(batch)));
    } else if (!batch.is_control()) {
      TRY(state->add_from_snapshot(batch));
    }
  }
  bytes.assign(shared.view().begin() + static_cast<std::ptrdiff_t>(taken), shared.view().end());
  return {};
}

}  // namespace

Result<> LiveLog::catch_up(client::Admin& admin) {
  constexpr int attempts_max = 40;
  Progress progress("Fetching the log");
  for (int attempt = 0; attempt < attempts_max; ++attempt, admin.pause()) {
    const auto quorum = TRY(describe_quorum(admin)).quorum;
    const Offset target = quorum.high_watermark;
    if (target < state_.end.offset && target > Offset(0)) *this = {};  // It is another log now.
    while (state_.end.offset < target && TRY(fetch(admin, quorum.leader_epoch))) {
      progress.show(state_.end.offset.value, target.value);
    }
    if (target > Offset(0) && state_.end.offset >= target) return {};
  }
  return fail(
      "the leader keeps changing, or commits nothing; check that a majority of the controllers is "
      "running");
}

Result<bool> LiveLog::fetch(client::Admin& admin, Epoch epoch) {
  const LogEnd from = state_.end;
  const raft::Reply reply =
      TRY(ask(admin, raft::Fetch{epoch, {}, from, Offset(-1), 0ms, fetch_bytes}));
  if (reply.error != ErrorCode::none) return false;
  if (const auto* snapshot = std::get_if<raft::NeedsSnapshot>(&reply.body))
    return fetch_snapshot(admin, epoch, snapshot->id);
  if (std::holds_alternative<raft::Diverged>(reply.body)) *this = {};
  if (const auto* fetched = std::get_if<raft::Fetched>(&reply.body)) {
    for (const RecordBatch& batch : fetched->batches) {
      if (batch.end_offset() > reply.high_watermark) break;
      if (starts_epoch(batch) && batch.base_offset() > Offset(0)) note_election(batch);
      TRY(state_.add(batch));
    }
  }
  return state_.end > from;
}

// A rebuild leaves a snapshot that is far ahead and has no controller, and an election follows it.
void LiveLog::note_election(const RecordBatch& batch) {
  if (batch.base_offset() == snapshot_end_ && snapshot_end_.value >= Leap::offsets_min &&
      state_.image().controllers.size() == 0) {
    rebuilt_at_ = snapshot_end_;
    elections_.clear();
  }
  elections_.push_back(batch.header().max_timestamp);
}

Result<bool> LiveLog::fetch_snapshot(client::Admin& admin, Epoch epoch, LogEnd id) {
  Progress progress("Fetching the snapshot");
  std::optional<Replayed> loaded;
  Bytes unread;
  for (std::int64_t position = 0, size = 1; position < size;) {
    const raft::Reply reply =
        TRY(ask(admin, raft::FetchSnapshot{epoch, {}, id, position, fetch_bytes}));
    const auto* piece = std::get_if<raft::SnapshotPiece>(&reply.body);
    if (reply.error != ErrorCode::none || piece == nullptr || piece->bytes.empty()) return false;
    unread.insert(unread.end(), piece->bytes.view().begin(), piece->bytes.view().end());
    TRY(take_batches(unread, id, loaded));
    position += std::ssize(piece->bytes);
    size = piece->size;
    progress.show(position, size);
  }
  if (!loaded || !unread.empty())
    return fail("the leader's snapshot at offset {} is cut short", id.offset);
  state_ = *std::move(loaded);
  snapshot_end_ = id.offset;
  return true;
}

}  // namespace keelson::tools
