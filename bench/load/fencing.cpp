#include <csignal>

#include "load/workload.h"
#include "protocol/metadata_record.h"
#include "raft/wire.h"

namespace keelson::load {
namespace {

bool fences(const RecordBatch& batch, NodeId broker) {
  if (batch.is_control()) return false;
  return std::ranges::any_of(must(decode_metadata_batch(batch)), [&](const MetadataRecord& record) {
    const auto* change = std::get_if<BrokerRegistrationChangeRecord>(&record);
    return change != nullptr && change->broker_id == broker && change->fenced > 0;
  });
}

}  // namespace

// PID BROKER_ID DELAY_MS CLUSTER_ID EPOCH OFFSET HOST:PORT
// Follows the leader's log from the offset as a broker does, waits, and kills the process. Prints
// the milliseconds from then until it sees the broker's fencing committed.
void fencing(Arguments arguments) {
  const int victim = arguments.small_number();
  const NodeId broker(arguments.small_number());
  const Milliseconds delay(arguments.number());
  const std::string cluster_id = arguments.text();
  const Epoch epoch(arguments.small_number());
  raft::Fetch next{.epoch = epoch,
                   .position = {epoch, Offset(arguments.number())},
                   .max_wait = 500ms,
                   .max_bytes = mebibyte};

  net::EventLoop loop;
  client::Connection leader(loop, arguments.address(), "load");
  std::optional<Instant> killed_at;
  std::optional<Offset> fenced_by;
  Task fetch = [&] {
    leader.call(raft::render(next, cluster_id), {}, [&](auto answer) {
      const raft::Reply reply = raft::parse(must(std::move(answer)), "");
      must(reply.error);
      for (const RecordBatch& batch : std::get<raft::Fetched>(reply.body).batches) {
        next.position.offset = batch.end_offset();
        if (fences(batch, broker)) fenced_by = batch.end_offset();
      }
      next.high_watermark = reply.high_watermark.value_or(next.high_watermark);
      if (!fenced_by || next.high_watermark < *fenced_by) return fetch();
      if (!killed_at) give_up("the broker was fenced while it was alive");
      finish(fmt::to_string(millis(loop.now() - *killed_at)));
    });
  };
  const auto strike = loop.make_alarm([&] {
    killed_at = loop.now();
    send_signal(victim, SIGKILL);
  });
  strike->set(loop.now() + delay);
  fetch();
  loop.run();
}

}  // namespace keelson::load
