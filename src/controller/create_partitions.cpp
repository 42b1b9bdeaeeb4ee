#include "controller/create_partitions.h"

#include "controller/mutation_budget.h"
#include "controller/new_partitions.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using Wanted = CreatePartitionsRequest::Topic;
using Outcome = CreatePartitionsResponse::Outcome;

constexpr Version strict_quota_from = 3;

ApiResult<NewPartitions> read_partitions(const metadata::Topic& topic, const Wanted& wanted) {
  const std::int32_t size = topic.partitions.size();
  if (wanted.count <= size) {
    return fail(ErrorCode::invalid_partitions,
                "The topic has {} partition(s) and can only grow; ask for more than that.", size);
  }
  const auto first = topic.partitions.find(0);
  if (!first) {
    return fail(ErrorCode::unknown_server_error,
                "The topic has no partition 0 to take a replication factor from.");
  }

  NewPartitions partitions{.first_index = size,
                           .count = wanted.count - size,
                           .replication_factor = static_cast<int>(first->replicas.size())};
  if (!wanted.assignments) return partitions;
  if (std::ssize(*wanted.assignments) != partitions.count) {
    return fail(ErrorCode::invalid_replica_assignment,
                "The request adds {} partition(s) but has {} assignment(s).", partitions.count,
                wanted.assignments->size());
  }
  for (const auto& given : *wanted.assignments) partitions.assignments.push_back(given.broker_ids);
  return partitions;
}

ApiResult<> grow_topic(const Context& context, const Wanted& wanted, bool is_repeated,
                       ReplicaPlacer& placer, MutationBudget& budget, AtomicBatch& batch) {
  const metadata::Image& image = context.image;
  TRY(check_not_repeated(is_repeated));
  TRY(context.access.require(security::AclOperation::alter, security::topic(wanted.name)));
  const metadata::Topic* topic = TRY(find_topic(image, wanted.name));
  if (!batch.expect(std::int64_t{wanted.count} - topic->partitions.size())) {
    return tl::unexpected(too_large_for_a_batch());
  }
  const NewPartitions partitions = TRY(read_partitions(*topic, wanted));
  TRY(budget.spend(partitions.count));
  TRY(partitions.check(image, placer));
  partitions.write(image, placer, topic->id, batch);
  return {};
}

}  // namespace

Decision<CreatePartitionsResponse> decide(const Context& context,
                                          const CreatePartitionsRequest& request) {
  ReplicaPlacer placer(context.image, context.random);
  MutationBudget budget(context, strict_quota_from);
  AtomicBatch batch;
  CreatePartitionsResponse response;
  for_each_distinct(request.topics, &Wanted::name, [&](const Wanted& wanted, bool is_repeated) {
    const ApiResult<> result = grow_topic(context, wanted, is_repeated, placer, budget, batch);
    response.results.push_back(with_result(Outcome{.name = wanted.name}, result));
  });
  response.throttle_time_ms = budget.throttle_time_ms();
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
  return {batch.take(request.validate_only), std::move(response)};
}

CreatePartitionsResponse refuse(const CreatePartitionsRequest& request, const ApiError& error) {
  CreatePartitionsResponse response;
  for (const Wanted& wanted : request.topics) {
    response.results.push_back({wanted.name, error.code, error.message});
  }
  return response;
}

}  // namespace keelson::controller
