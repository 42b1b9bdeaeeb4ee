#include "controller/delete_topics.h"

#include <map>
#include <set>

#include "config/node_config.h"
#include "controller/atomic_batch.h"
#include "controller/mutation_budget.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using security::AclOperation;
using Wanted = DeleteTopicsRequest::Topic;
using Outcome = DeleteTopicsResponse::Outcome;

constexpr Version strict_quota_from = 5;

// Before version 6 a request has names only.
std::vector<Wanted> topics_in(const DeleteTopicsRequest& request) {
  std::vector<Wanted> topics = request.topics;
  for (const std::string& name : request.topic_names) topics.push_back({.name = name});
  return topics;
}

ApiResult<const metadata::Topic*> resolve(const metadata::Image& image, const Wanted& wanted) {
  if (wanted.name.has_value() != wanted.topic_id.is_zero()) {
    return fail(ErrorCode::invalid_request, "Give either a topic's name or its id.");
  }
  if (wanted.name) return find_topic(image, *wanted.name);
  if (const metadata::Topic* topic = image.topics.find(wanted.topic_id)) return topic;
  return fail(ErrorCode::unknown_topic_id, "There is no topic with the id {}.", wanted.topic_id);
}

ApiResult<> require(const Context& context, AclOperation operation, std::string_view name) {
  if (context.access.allows(AclOperation::delete_, security::cluster)) return {};
  return context.access.require(operation, security::topic(name));
}

// Whoever may not describe a topic learns neither whether its name is in use, nor the name behind
// its id. Anybody else gets that name in `outcome`.
ApiResult<const metadata::Topic*> resolve_for_caller(const Context& context, const Wanted& wanted,
                                                     Outcome& outcome) {
  if (wanted.name && wanted.topic_id.is_zero()) {
    TRY(require(context, AclOperation::describe, *wanted.name));
  }
  const metadata::Topic* topic = TRY(resolve(context.image, wanted));
  const ApiResult<> allowed = require(context, AclOperation::delete_, topic->name);
  if (allowed) return topic;
  if (context.access.allows(AclOperation::describe, security::topic(topic->name))) {
    outcome.name = topic->name;
  }
  return tl::unexpected(allowed.error());
}

}  // namespace

Decision<DeleteTopicsResponse> decide(const Context& context, const DeleteTopicsRequest& request) {
  if (!context.config.controller.delete_topic_enable) {
    const ErrorCode code =
        context.api_version < 3 ? ErrorCode::invalid_request : ErrorCode::topic_deletion_disabled;
    return {{}, refuse(request, {code, "The controller has delete.topic.enable=false."})};
  }

  // A topic may be listed by name and by id, and a second RemoveTopicRecord would halt every node.
  const std::vector<Wanted> topics = topics_in(request);
  std::map<Uuid, int> mentions;
  for (const Wanted& wanted : topics) {
    if (const auto topic = resolve(context.image, wanted)) ++mentions[(*topic)->id];
  }

  MutationBudget budget(context, strict_quota_from);
  AtomicBatch batch;
  const auto remove = [&](const Wanted& wanted, bool is_repeated, Outcome& outcome) -> ApiResult<> {
    TRY(check_not_repeated(is_repeated));
    const metadata::Topic* topic = TRY(resolve_for_caller(context, wanted, outcome));
    outcome = {topic->name, topic->id};
    TRY(check_not_repeated(mentions[topic->id] > 1));
    TRY(budget.spend(topic->partitions.size()));
    batch.add(RemoveTopicRecord{topic->id});
    return {};
  };

  DeleteTopicsResponse response;
  std::set<Uuid> answered;
  const auto key_of = [](const Wanted& wanted) { return std::tie(wanted.name, wanted.topic_id); };
  for_each_distinct(topics, key_of, [&](const Wanted& wanted, bool is_repeated) {
    Outcome outcome{wanted.name, wanted.topic_id};
    const ApiResult<> removed = remove(wanted, is_repeated, outcome);
    // The mentions of one topic by name and by id share an answer.
    const bool is_resolved = outcome.name != wanted.name || outcome.topic_id != wanted.topic_id;
    if (is_resolved && !answered.insert(outcome.topic_id).second) return;
    response.responses.push_back(with_result(std::move(outcome), removed));
  });
  response.throttle_time_ms = budget.throttle_time_ms();
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
  return {batch.take(), std::move(response)};
}

DeleteTopicsResponse refuse(const DeleteTopicsRequest& request, const ApiError& error) {
  DeleteTopicsResponse response;
  for (const Wanted& wanted : topics_in(request)) {
    response.responses.push_back({wanted.name, wanted.topic_id, error.code, error.message});
  }
  return response;
}

}  // namespace keelson::controller
