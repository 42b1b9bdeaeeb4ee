#include "broker/producer_ids.h"

#include "protocol/cluster_messages.h"

namespace keelson::broker {

void ProducerIds::stock_up() {
  constexpr std::int64_t reserve = 500;
  const bool has_enough = !blocks_.empty() && blocks_.back().end - blocks_.back().next > reserve;
  if (has_enough || blocks_.size() > 1 || context_.registration() == nullptr ||
      std::exchange(is_asking_, true)) {
    return;
  }
  channel_.call(
      AllocateProducerIdsRequest{context_.self(), context_.epoch}, 10s,
      [this](const auto& response) {
        if (response && response->error_code == ErrorCode::none && response->producer_id_len > 0) {
          blocks_.push_back({response->producer_id_start,
                             response->producer_id_start + response->producer_id_len});
          context_.waitlist.raise(on_block_);
        }
        context_.waitlist.after(5 * ControllerChannel::retry_backoff, [this] {
          is_asking_ = false;
          stock_up();
        });
      });
}

void ProducerIds::take(Instant deadline, Callback<std::optional<std::int64_t>> done) {
  context_.waitlist.wait(on_block_, deadline, [this, done = std::move(done)](bool is_last) mutable {
    std::optional<std::int64_t> id;
    if (!blocks_.empty()) {
      id = blocks_.front().next++;
      if (blocks_.front().next == blocks_.front().end) blocks_.pop_front();
    }
    stock_up();
    if (id || is_last) done(id);
    return id.has_value();
  });
}

}  // namespace keelson::broker
