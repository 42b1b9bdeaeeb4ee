#include "controller/delete_topics.h"

#include <map>

#include "config/node_config.h"
#include "controller/atomic_batch.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"

namespace keelson::controller {
namespace {

using Wanted = DeleteTopicsRequest::Topic;
using Outcome = DeleteTopicsResponse::Outcome;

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

  AtomicBatch batch;
  const auto remove = [&](const Wanted& wanted, bool is_repeated) -> ApiResult<Outcome> {
    TRY(check_not_repeated(is_repeated));
    const metadata::Topic* topic = TRY(resolve(context.image, wanted));
    TRY(check_not_repeated(mentions[topic->id] > 1));
    batch.add(RemoveTopicRecord{topic->id});
    return Outcome{topic->name, topic->id};
  };

  DeleteTopicsResponse response;
  const auto key_of = [](const Wanted& wanted) { return std::tie(wanted.name, wanted.topic_id); };
  for_each_distinct(topics, key_of, [&](const Wanted& wanted, bool is_repeated) {
    const auto removed = remove(wanted, is_repeated);
    response.responses.push_back(removed ? *removed
                                         : Outcome{wanted.name, wanted.topic_id,
                                                   removed.error().code, removed.error().message});
  });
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
