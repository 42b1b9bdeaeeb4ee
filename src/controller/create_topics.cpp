#include "controller/create_topics.h"

#include "base/text.h"
#include "config/node_config.h"
#include "config/topic_keys.h"
#include "controller/effective_config.h"
#include "controller/mutation_budget.h"
#include "controller/new_partitions.h"
#include "controller/request_items.h"
#include "controller/topic_rules.h"
#include "protocol/metadata_topic.h"

namespace keelson::controller {
namespace {

using security::AclOperation;
using Wanted = CreateTopicsRequest::Topic;
using Outcome = CreateTopicsResponse::Topic;
using ConfigReport = std::vector<CreateTopicsResponse::Config>;

constexpr int use_default = -1;
constexpr Version strict_quota_from = 6;

std::int64_t partition_count(const Context& context, const Wanted& wanted) {
  if (!wanted.assignments.empty()) return std::ssize(wanted.assignments);
  return wanted.num_partitions == use_default ? context.config.controller.num_partitions
                                              : wanted.num_partitions;
}

ApiResult<> admit(const Context& context, std::string_view name, bool is_repeated) {
  TRY(check_not_repeated(is_repeated));
  if (name == metadata_topic) {
    return fail(ErrorCode::invalid_request, "That name belongs to the metadata log.");
  }
  if (context.access.allows(AclOperation::create, security::cluster)) return {};
  return context.access.require(AclOperation::create, security::topic(name));
}

ApiResult<> check_name(const metadata::Image& image, std::string_view name) {
  // Scripts look for these words.
  if (image.topics.find(name) != nullptr) {
    return fail(ErrorCode::topic_already_exists, "Topic '{}' already exists.", name);
  }
  TRY(check_topic_name(name));
  if (const metadata::Topic* other = image.topics.find_collision(name)) {
    return fail(ErrorCode::invalid_topic_exception,
                "{} collides with the topic {}, since metrics do not tell '.' from '_'.",
                quote(name), quote(other->name));
  }
  return {};
}

ApiResult<metadata::ConfigValues> read_configs(const Context& context, const Wanted& wanted) {
  metadata::ConfigValues values;
  for (const auto& [name, value] : wanted.configs) {
    if (!value) return fail(ErrorCode::invalid_config, "The config {} has no value.", quote(name));
    values[name] = *value;
  }
  TRY(check_topic_configs(context, {}, values));
  return values;
}

ApiResult<NewPartitions> read_assignments(const Wanted& wanted) {
  if (wanted.num_partitions != use_default || wanted.replication_factor != use_default) {
    return fail(ErrorCode::invalid_request,
                "With assignments, the partition count and the replication factor must be -1.");
  }
  NewPartitions partitions{.count = static_cast<std::int32_t>(wanted.assignments.size())};
  partitions.assignments.resize(partitions.count);
  for (const auto& [index, replicas] : wanted.assignments) {
    if (index < 0 || index >= partitions.count || !partitions.assignments[index].empty()) {
      return fail(ErrorCode::invalid_replica_assignment,
                  "The assignments must name each partition from 0 to {} once.",
                  partitions.count - 1);
    }
    partitions.assignments[index] = replicas;
  }
  partitions.replication_factor = static_cast<int>(partitions.assignments.front().size());
  return partitions;
}

ApiResult<NewPartitions> read_partitions(const Context& context, const Wanted& wanted) {
  if (!wanted.assignments.empty()) return read_assignments(wanted);
  NewPartitions partitions{
      .count = static_cast<std::int32_t>(partition_count(context, wanted)),
      .replication_factor = wanted.replication_factor == use_default
                                ? context.config.controller.default_replication_factor
                                : wanted.replication_factor};
  // A factor that is wrong as well is the one that Kafka reports.
  if (partitions.count < 1 && partitions.replication_factor > 0) {
    return fail(ErrorCode::invalid_partitions,
                "The partition count must be at least 1, or -1 for the default.");
  }
  return partitions;
}

Uuid unused_topic_id(const Context& context) {
  while (true) {
    const Uuid id = Uuid::random(context.random);
    if (context.image.topics.find(id) == nullptr) return id;
  }
}

void write_configs(const Context& context, const std::string& topic,
                   const metadata::ConfigValues& values, AtomicBatch& batch) {
  constexpr auto type = static_cast<std::int8_t>(metadata::ConfigResourceType::topic);
  for (const auto& [name, value] : values) batch.add(ConfigRecord{type, topic, name, value});
  if (context.image.elr_enabled() && values.contains(config::min_insync_replicas_key)) {
    batch.add(ClearElrRecord{topic});
  }
}

ConfigReport report_configs(const Context& context, const metadata::ConfigValues& values) {
  const EffectiveConfig configs(context.image, context.config, values);
  ConfigReport report;
  report.reserve(config::topic_keys().keys().size());
  for (const config::Key& key : config::topic_keys().keys()) {
    if (key.internal && !values.contains(key.name)) continue;
    auto [value, source] = configs.get(key);
    // Kafka repeats what was written, where DescribeConfigs would tidy it.
    for (const ConfigSetting& setting : configs.settings(key)) {
      if (setting.source != source || source == ConfigSource::static_broker) continue;
      if (setting.key.unit == 1 && !setting.key.first_item) value = setting.value;
      break;
    }
    report.push_back({.name = std::string(key.name),
                      .value = std::move(value),
                      .config_source = static_cast<std::int8_t>(source)});
  }
  return report;
}

// A report costs more than the rest of a small topic, and a request's topics mostly share one.
class ConfigReporter {
 public:
  const ConfigReport& report(const Context& context, const metadata::ConfigValues& values) {
    if (values_ != values) {
      values_ = values;
      report_ = report_configs(context, values);
    }
    return report_;
  }

 private:
  std::optional<metadata::ConfigValues> values_;
  ConfigReport report_;
};

ApiResult<Outcome> create_topic(const Context& context, const Wanted& wanted, ReplicaPlacer& placer,
                                MutationBudget& budget, ConfigReporter& reporter,
                                AtomicBatch& batch) {
  TRY(check_name(context.image, wanted.name));
  const metadata::ConfigValues values = TRY(read_configs(context, wanted));
  const NewPartitions partitions = TRY(read_partitions(context, wanted));
  TRY(partitions.check(context.image, placer));
  TRY(budget.spend(partitions.count));

  const Uuid id = unused_topic_id(context);
  batch.add(TopicRecord{wanted.name, id});
  write_configs(context, wanted.name, values, batch);
  partitions.write(context.image, placer, id, batch);
  if (!context.access.allows(AclOperation::describe_configs, security::topic(wanted.name))) {
    return Outcome{.name = wanted.name,
                   .topic_id = id,
                   .error_message = std::nullopt,
                   .topic_config_error_code = ErrorCode::topic_authorization_failed};
  }
  return Outcome{.name = wanted.name,
                 .topic_id = id,
                 .error_message = std::nullopt,
                 .num_partitions = partitions.count,
                 .replication_factor = static_cast<std::int16_t>(partitions.replication_factor),
                 .configs = reporter.report(context, values)};
}

Outcome failure(const Wanted& wanted, const ApiError& error) {
  return with_result(Outcome{.name = wanted.name}, tl::unexpected(error));
}

}  // namespace

Decision<CreateTopicsResponse> decide(const Context& context, const CreateTopicsRequest& request) {
  std::vector<std::pair<const Wanted*, ApiResult<>>> admissions;
  std::size_t total = 0;
  for_each_distinct(request.topics, &Wanted::name, [&](const Wanted& wanted, bool is_repeated) {
    ApiResult<> admitted = admit(context, wanted.name, is_repeated);
    if (admitted) total += std::max<std::int64_t>(partition_count(context, wanted), 0);
    admissions.emplace_back(&wanted, std::move(admitted));
  });
  if (total > batch_records_max) return {{}, refuse(request, too_large_for_a_batch())};

  ReplicaPlacer placer(context.image, context.random);
  MutationBudget budget(context, strict_quota_from);
  ConfigReporter reporter;
  AtomicBatch batch;
  batch.reserve(admissions.size() + total);
  CreateTopicsResponse response;
  for (const auto& [wanted, admitted] : admissions) {
    auto created = admitted ? create_topic(context, *wanted, placer, budget, reporter, batch)
                            : tl::unexpected(admitted.error());
    response.topics.push_back(created ? *std::move(created) : failure(*wanted, created.error()));
  }
  response.throttle_time_ms = budget.throttle_time_ms();
  if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
  return {batch.take(request.validate_only), std::move(response)};
}

CreateTopicsResponse refuse(const CreateTopicsRequest& request, const ApiError& error) {
  CreateTopicsResponse response;
  for (const Wanted& wanted : request.topics) response.topics.push_back(failure(wanted, error));
  return response;
}

}  // namespace keelson::controller
