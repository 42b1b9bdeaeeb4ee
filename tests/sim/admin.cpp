#include "sim/admin.h"

#include "protocol/config_messages.h"
#include "protocol/topic_messages.h"

namespace keelson::sim {

Admin::Admin(Cluster& cluster, int number)
    : cluster_(cluster), client_(cluster, NodeId(1000 + number), fmt::format("admin-{}", number)) {}

void Admin::set_quota(NodeId controller, Callback<bool> done) {
  const double value = ++sequence_;
  const AlterClientQuotasRequest request{
      .entries = {{.entity = {{"client-id", client_.name()}},
                   .ops = {{.key = "producer_byte_rate", .value = value}}}}};
  client_.to(controller).call(request, [=, this, done = std::move(done)](auto response) mutable {
    const bool written = response && response->entries.at(0).error_code == ErrorCode::none;
    cluster_.world().story.require(!written || cluster_.ledger().has_quota(client_.name(), value),
                                   "node {} acknowledged write {} of {}, which is not committed",
                                   controller, value, client_.name());
    done(written);
  });
}

void Admin::create_topic(NodeId controller, Callback<bool> done) {
  const std::string name = fmt::format("{}-{}", client_.name(), ++sequence_);
  const std::string min_isr = sequence_ % 2 == 0 ? "2" : "1";
  const CreateTopicsRequest request{.topics = {{.name = name,
                                                .num_partitions = 2,
                                                .replication_factor = 3,
                                                .configs = {{"min.insync.replicas", min_isr}}}}};
  client_.to(controller).call(request, [=, this, done = std::move(done)](auto response) mutable {
    const bool written = response && response->topics.at(0).error_code == ErrorCode::none;
    cluster_.world().story.require(
        !written || cluster_.ledger().image().topics.find(response->topics[0].topic_id) != nullptr,
        "node {} acknowledged topic {}, which is not committed", controller, name);
    done(written);
  });
}

void Admin::keep_writing(Duration pause_max, NodeId controller) {
  Scheduler& scheduler = cluster_.world().scheduler;
  auto go_on = [=, this, &scheduler, sent = scheduler.now()](bool written) {
    if (written) {
      ++acknowledged_;
      last_success_ = sent;
    }
    const NodeId next = written ? controller : next_voter(cluster_.setup(), controller);
    scheduler.after(scheduler.random().between(0ms, written ? pause_max : 50ms),
                    [=, this] { keep_writing(pause_max, next); });
  };
  scheduler.one_in(15) ? create_topic(controller, go_on) : set_quota(controller, go_on);
}

}  // namespace keelson::sim
