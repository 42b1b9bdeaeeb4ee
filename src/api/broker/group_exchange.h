#pragma once

// What the handlers of the group APIs share.

#include <memory>

#include "api/broker/exchange.h"

namespace keelson::api {

// The group's shard, if the caller has that right on the group and this broker coordinates it.
inline Result<broker::Shard*, ErrorCode> shard_for(const BrokerExchange& exchange,
                                                   const std::string& group,
                                                   security::AclOperation operation) {
  const ErrorCode denial = exchange.check(operation, security::group(group));
  if (denial != ErrorCode::none) return tl::unexpected(denial);
  return exchange.broker.coordinator().shard_for(group);
}

// A response that leaves once all that its parts rest on has been committed.
template <class Response>
class Gathering : public std::enable_shared_from_this<Gathering<Response>> {
 public:
  explicit Gathering(BrokerExchange begun) : exchange(std::move(begun)) {}

  // If that fails, `amend(response, error)` runs.
  template <class Amend>
  void await(broker::Shard& shard, Amend amend) {
    ++awaited_;
    shard.when_committed(
        [self = this->shared_from_this(), amend = std::move(amend)](ErrorCode error) {
          if (error != ErrorCode::none) amend(self->response, error);
          self->finish();
        });
  }

  // Call it once, after the last await().
  void finish() {
    if (--awaited_ == 0) exchange.respond(response);
  }

  BrokerExchange exchange;
  Response response;

 private:
  int awaited_ = 1;
};

}  // namespace keelson::api
