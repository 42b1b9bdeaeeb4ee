// The offsets that groups commit.

#include <map>
#include <set>

#include "api/broker/group_exchange.h"
#include "api/broker/handlers.h"

namespace keelson::api {
namespace {

using broker::Shard;
using security::AclOperation;

constexpr Version first_with_many_groups = 8;

ErrorCode check_partition(const BrokerExchange& exchange, const std::string& name,
                          std::int32_t index) {
  if (const ErrorCode denial = exchange.check(AclOperation::read, security::topic(name));
      denial != ErrorCode::none)
    return denial;
  const metadata::Topic* topic = exchange.image().topics.find(name);
  const bool exists = topic != nullptr && index >= 0 && index < topic->partitions.size();
  return exists ? ErrorCode::none : ErrorCode::unknown_topic_or_partition;
}

// For each partition that has no error of its own.
void fail_commit(OffsetCommitResponse& response, ErrorCode error) {
  for (OffsetCommitResponse::Topic& topic : response.topics) {
    for (OffsetCommitResponse::Partition& partition : topic.partitions) {
      if (partition.error_code == ErrorCode::none) partition.error_code = error;
    }
  }
}

ErrorCode admit_commit(Shard& shard, const OffsetCommitRequest& request, Version version) {
  const std::int32_t generation = request.generation_id_or_member_epoch;
  if (const Shard::Entry* entry = shard.find(request.group_id)) {
    return entry->group->admit_commit({request.member_id, request.group_instance_id, generation});
  }
  if (generation < 0) return ErrorCode::none;
  return version >= 9 ? ErrorCode::group_id_not_found : ErrorCode::illegal_generation;
}

OffsetFetchResponse::GroupPartition describe(std::int32_t index, const OffsetCommitValue& value) {
  return {index, value.offset, value.leader_epoch, value.metadata};
}

std::vector<OffsetFetchResponse::GroupTopic> offsets_of(const BrokerExchange& exchange,
                                                        const Shard& shard,
                                                        const OffsetFetchRequest::Group& wanted) {
  static const Shard::Offsets none;
  const Shard::Entry* entry = shard.find(wanted.group_id);
  const Shard::Offsets& offsets = entry != nullptr ? entry->offsets : none;
  // One for a topic that was deleted would send a consumer to the wrong place in its namesake.
  const auto is_current = [&](const Shard::Offsets::value_type& stored) {
    return broker::is_same_topic(exchange.image(), stored.first.topic, stored.second.topic_id);
  };
  std::vector<OffsetFetchResponse::GroupTopic> topics;
  if (!wanted.topics) {
    for (const auto& stored : offsets) {
      const auto& [name, index] = stored.first;
      if (!is_current(stored) ||
          !exchange.access().allows(AclOperation::describe, security::topic(name)))
        continue;
      if (topics.empty() || topics.back().name != name) topics.push_back({name});
      topics.back().partitions.push_back(describe(index, stored.second));
    }
    return topics;
  }
  // Each once, since an answer can be a thousand times the size of its question.
  std::map<std::string, std::set<std::int32_t>> distinct;
  for (const auto& [name, id, indexes] : *wanted.topics)
    distinct[name].insert(indexes.begin(), indexes.end());
  for (const auto& [name, indexes] : distinct) {
    const ErrorCode denial = exchange.check(AclOperation::describe, security::topic(name));
    auto& answers = topics.emplace_back(OffsetFetchResponse::GroupTopic{name}).partitions;
    for (const std::int32_t index : indexes) {
      const auto stored = offsets.find({name, index});
      const bool has_one =
          denial == ErrorCode::none && stored != offsets.end() && is_current(*stored);
      answers.push_back(describe(index, has_one ? stored->second : OffsetCommitValue{Offset(-1)}));
      answers.back().error_code = denial;
    }
  }
  return topics;
}

// Older versions ask about one group, and have its fields at the top.
OffsetFetchRequest::Group sole_group(const OffsetFetchRequest& request) {
  OffsetFetchRequest::Group group{.group_id = request.group_id, .topics = std::nullopt};
  if (!request.topics) return group;
  group.topics.emplace();
  for (const auto& [name, indexes] : *request.topics) group.topics->push_back({name, {}, indexes});
  return group;
}

void fail_sole_group(OffsetFetchResponse& response, ErrorCode error) {
  response.error_code = error;
  for (OffsetFetchResponse::Topic& topic : response.topics) {
    for (auto& partition : topic.partitions)
      partition = {.partition_index = partition.partition_index,
                   .committed_offset = Offset(-1),
                   .error_code = error};
  }
}

void fetch_for_sole_group(Gathering<OffsetFetchResponse>& gathering,
                          const OffsetFetchRequest& request) {
  OffsetFetchResponse& response = gathering.response;
  const auto shard = shard_for(gathering.exchange, request.group_id, AclOperation::describe);
  if (!shard) {
    // The oldest version has errors only on its partitions.
    for (const auto& [name, indexes] :
         request.topics.value_or(std::vector<OffsetFetchRequest::Topic>())) {
      response.topics.push_back({name});
      for (const std::int32_t index : indexes) response.topics.back().partitions.push_back({index});
    }
    return fail_sole_group(response, shard.error());
  }
  for (const auto& [name, id, partitions] :
       offsets_of(gathering.exchange, **shard, sole_group(request))) {
    response.topics.push_back({name});
    for (const auto& [index, offset, epoch, text, error] : partitions)
      response.topics.back().partitions.push_back({index, offset, epoch, text, error});
  }
  gathering.await(**shard, fail_sole_group);
}

}  // namespace

void serve(BrokerExchange exchange, OffsetCommitRequest request) {
  const auto shard = shard_for(exchange, request.group_id, AclOperation::read);
  const broker::Context& context = exchange.context();
  OffsetCommitResponse response;
  Shard::Offsets offsets;
  for (const auto& [name, id, partitions] : request.topics) {
    auto& answers = response.topics.emplace_back(OffsetCommitResponse::Topic{name}).partitions;
    for (const auto& [index, offset, epoch, text] : partitions) {
      ErrorCode error = shard ? check_partition(exchange, name, index) : shard.error();
      if (error == ErrorCode::none && text &&
          std::ssize(*text) > context.config.broker.groups.offset_metadata_bytes_max) {
        error = ErrorCode::offset_metadata_too_large;
      }
      answers.push_back({index, error});
      if (error != ErrorCode::none) continue;
      offsets[{name, index}] = {.offset = offset,
                                .leader_epoch = epoch,
                                .metadata = text.value_or(""),
                                .commit_timestamp = to_millis(context.wall_time()),
                                .topic_id = context.image().topics.find(name)->id};
    }
  }
  if (offsets.empty()) return exchange.respond(response);

  ErrorCode error = admit_commit(**shard, request, exchange.version());
  if (error == ErrorCode::none) error = (*shard)->commit(request.group_id, offsets);
  auto respond = [exchange = std::move(exchange),
                  response = std::move(response)](ErrorCode outcome) mutable {
    fail_commit(response, outcome);
    exchange.respond(response);
  };
  error == ErrorCode::none ? (*shard)->when_committed(std::move(respond)) : respond(error);
}

void serve(BrokerExchange exchange, OffsetFetchRequest request) {
  const auto gathering = std::make_shared<Gathering<OffsetFetchResponse>>(std::move(exchange));
  if (gathering->exchange.version() < first_with_many_groups)
    fetch_for_sole_group(*gathering, request);
  auto& groups = gathering->response.groups;
  std::set<std::string_view> seen;
  for (const OffsetFetchRequest::Group& wanted : request.groups) {
    if (!seen.insert(wanted.group_id).second) continue;
    const auto shard = shard_for(gathering->exchange, wanted.group_id, AclOperation::describe);
    groups.push_back(
        {.group_id = wanted.group_id, .error_code = shard ? ErrorCode::none : shard.error()});
    if (!shard) continue;
    groups.back().topics = offsets_of(gathering->exchange, **shard, wanted);
    gathering->await(**shard,
                     [at = groups.size() - 1](OffsetFetchResponse& response, ErrorCode error) {
                       response.groups[at].topics.clear();
                       response.groups[at].error_code = error;
                     });
  }
  gathering->finish();
}

void serve(BrokerExchange exchange, OffsetDeleteRequest request) {
  const auto refuse = [&](ErrorCode error) { exchange.respond(OffsetDeleteResponse{error}); };
  const auto shard = shard_for(exchange, request.group_id, AclOperation::delete_);
  if (!shard) return refuse(shard.error());
  const Shard::Entry* entry = (*shard)->find(request.group_id);
  if (entry == nullptr) return refuse(ErrorCode::group_id_not_found);
  const auto subscribed = entry->group->subscribed_topics();
  if (!subscribed) return refuse(ErrorCode::non_empty_group);

  OffsetDeleteResponse response;
  std::vector<Shard::TopicPartition> unwanted;
  for (const auto& [name, partitions] : request.topics) {
    auto& answers = response.topics.emplace_back(OffsetDeleteResponse::Topic{name}).partitions;
    for (const auto& [index] : partitions) {
      ErrorCode error = check_partition(exchange, name, index);
      if (error == ErrorCode::none && subscribed->contains(name))
        error = ErrorCode::group_subscribed_to_topic;
      answers.push_back({index, error});
      if (error == ErrorCode::none) unwanted.push_back({name, index});
    }
  }
  if (const ErrorCode error = (*shard)->delete_offsets(request.group_id, unwanted);
      error != ErrorCode::none)
    return refuse(error);
  (*shard)->when_committed(
      [exchange = std::move(exchange), response = std::move(response)](ErrorCode error) mutable {
        exchange.respond(error == ErrorCode::none ? response : OffsetDeleteResponse{error});
      });
}

}  // namespace keelson::api
