#include "controller/producer_ids.h"

#include <limits>

#include "controller/fencing.h"

namespace keelson::controller {

Decision<AllocateProducerIdsResponse> decide(const Context& context,
                                             const AllocateProducerIdsRequest& request) {
  constexpr std::int32_t block_size = 1000;
  const auto sender = current_broker(context.image, request.broker_id, request.broker_epoch);
  if (!sender) return {.response = refuse(request, sender.error())};

  const std::int64_t start = context.image.next_producer_id.value_or(0);
  if (start > std::numeric_limits<std::int64_t>::max() - block_size) {
    return {.response = refuse(request, {ErrorCode::unknown_server_error})};
  }
  return {
      .records = {ProducerIdsRecord{request.broker_id, request.broker_epoch, start + block_size}},
      .response = {.producer_id_start = start, .producer_id_len = block_size}};
}

AllocateProducerIdsResponse refuse(const AllocateProducerIdsRequest& /*request*/,
                                   const ApiError& error) {
  return {.error_code = error.code};
}

}  // namespace keelson::controller
