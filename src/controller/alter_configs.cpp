#include "controller/alter_configs.h"

#include <map>
#include <set>

#include "base/text.h"
#include "config/topic_keys.h"
#include "config/values.h"
#include "controller/atomic_batch.h"
#include "controller/config_access.h"
#include "controller/config_resources.h"
#include "controller/effective_config.h"
#include "controller/request_items.h"

namespace keelson::controller {
namespace {

using metadata::ConfigResource;
using metadata::ConfigResourceType;
using metadata::ConfigValues;
using Edit = IncrementalAlterConfigsRequest::Config;
using Value = std::optional<std::string>;

// Kafka edits a list as text, so items keep their spaces and are told apart by them.
std::string edit_list(std::string_view list, ConfigOperation operation, std::string_view operand) {
  std::vector<std::string_view> items = config::split_at_commas(list);
  std::erase(items, "");
  std::vector<std::string_view> operands = config::split_at_commas(operand);
  while (!operand.empty() && !operands.empty() && operands.back().empty()) operands.pop_back();
  if (operation == ConfigOperation::append) {
    std::set<std::string_view> present(items.begin(), items.end());
    for (const std::string_view item : operands) {
      if (present.insert(item).second) items.push_back(item);
    }
  } else {
    std::map<std::string_view, int> removals;
    for (const std::string_view item : operands) ++removals[item];
    std::erase_if(items, [&](std::string_view item) { return removals[item]-- > 0; });
  }
  return fmt::to_string(fmt::join(items, ","));
}

ApiResult<Value> value_after(const Edit& edit, ConfigResourceType type,
                             const ConfigValues& current) {
  const ConfigOperation operation{edit.config_operation};
  if (operation == ConfigOperation::set) return edit.value;
  if (operation == ConfigOperation::remove) return Value();
  if ((operation != ConfigOperation::append && operation != ConfigOperation::subtract) ||
      !edit.value) {
    return fail(ErrorCode::invalid_request, "The operation on {} is unknown or lacks a value.",
                quote(edit.name));
  }

  const config::Key* key = find_list_key(type, edit.name);
  if (key == nullptr) {
    return fail(ErrorCode::invalid_config, "{} can only be set or deleted, not edited as a list.",
                quote(edit.name));
  }
  const auto old = current.find(edit.name);
  std::string list = edit_list(old != current.end() ? old->second : key->default_value.value_or(""),
                               operation, *edit.value);
  if (list.size() > string_bytes_max) {
    return fail(ErrorCode::invalid_config, "{} would be longer than {} bytes.", quote(edit.name),
                string_bytes_max);
  }
  return list;
}

// Of several edits to one key, only the last counts.
ApiResult<ConfigChanges> read_changes(const std::vector<Edit>& edits, ConfigResourceType type,
                                      const ConfigValues& current) {
  ConfigChanges changes;
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    if (changes.contains(edit->name)) continue;
    Value value = TRY(value_after(*edit, type, current));
    changes.emplace(edit->name, std::move(value));
  }
  return changes;
}

// The older API replaces all of a resource's configs.
ApiResult<ConfigChanges> read_changes(const std::vector<AlterConfigsRequest::Config>& configs,
                                      ConfigResourceType /*type*/, const ConfigValues& current) {
  ConfigChanges changes;
  for (const auto& [key, value] : configs) changes[key] = value;
  for (const auto& [key, value] : current) changes.try_emplace(key, std::nullopt);
  return changes;
}

template <class Wanted>
ApiResult<ConfigChanges> read_changes(const metadata::Image& image, const Wanted& wanted) {
  const ConfigResourceType type{wanted.resource_type};
  return read_changes(wanted.configs, type, configs_of(image, type, wanted.resource_name));
}

// Changes the resources of one request.
class Alteration {
 public:
  explicit Alteration(const Context& context) : context_(context) {}

  template <class Wanted>
  ApiResult<> alter(const Wanted& wanted, bool is_repeated) {
    const ConfigResource resource{TRY(read_resource_type(wanted.resource_type)),
                                  wanted.resource_name};
    TRY(check_not_repeated(is_repeated));
    TRY(may_alter_configs(context_.access, wanted.resource_type, wanted.resource_name));
    const ConfigValues& current = configs_of(context_.image, resource.type, resource.name);
    ConfigChanges changes = TRY(read_changes(context_.image, wanted));
    // Setting a broker's key to the same value is how operators make it read its key store again.
    if (resource.type != ConfigResourceType::broker) drop_unchanged(changes, current);
    TRY(check_config_changes(context_, resource, current, changes));
    write(resource, changes);
    return {};
  }

  AtomicBatch finish() && {
    for (std::string& topic : stale_elrs_) batch_.add(ClearElrRecord{std::move(topic)});
    return std::move(batch_);
  }

 private:
  static void drop_unchanged(ConfigChanges& changes, const ConfigValues& current) {
    std::erase_if(changes, [&](const auto& change) {
      const auto old = current.find(change.first);
      return old == current.end() ? !change.second : change.second == old->second;
    });
  }

  void write(const ConfigResource& resource, const ConfigChanges& changes) {
    const auto type = static_cast<std::int8_t>(resource.type);
    for (const auto& [key, value] : changes) {
      batch_.add(ConfigRecord{type, resource.name, key, value});
    }
    // Under another minimum the high watermark may pass what an ELR member holds.
    if (changes.contains(config::min_insync_replicas_key) && context_.image.elr_enabled() &&
        (resource.type == ConfigResourceType::topic ||
         resource.type == ConfigResourceType::broker)) {
      stale_elrs_.push_back(resource.name);
    }
  }

  const Context& context_;
  AtomicBatch batch_;
  std::vector<std::string> stale_elrs_;  // By topic name; the empty one means every topic.
};

template <class Request>
typename Request::Response refuse_all(const Request& request, const ApiError& error) {
  typename Request::Response response;
  for (const auto& wanted : request.resources) {
    response.responses.push_back(
        {error.code, error.message, wanted.resource_type, wanted.resource_name});
  }
  return response;
}

template <class Request, class Response = typename Request::Response>
Decision<Response> alter_all(const Context& context, const Request& request) {
  Alteration alteration(context);
  Response response;
  const auto key_of = [](const auto& wanted) {
    return std::tie(wanted.resource_type, wanted.resource_name);
  };
  for_each_distinct(request.resources, key_of, [&](const auto& wanted, bool is_repeated) {
    response.responses.push_back(
        with_result(typename Response::Outcome{.resource_type = wanted.resource_type,
                                               .resource_name = wanted.resource_name},
                    alteration.alter(wanted, is_repeated)));
  });
  AtomicBatch batch = std::move(alteration).finish();
  if (batch.overflowed()) return {{}, refuse_all(request, too_large_for_a_batch())};
  return {batch.take(request.validate_only), std::move(response)};
}

}  // namespace

ApiResult<ConfigChanges> changes_in(const metadata::Image& image,
                                    const IncrementalAlterConfigsRequest::Resource& wanted) {
  return read_changes(image, wanted);
}

ApiResult<ConfigChanges> changes_in(const metadata::Image& image,
                                    const AlterConfigsRequest::Resource& wanted) {
  return read_changes(image, wanted);
}

Decision<IncrementalAlterConfigsResponse> decide(const Context& context,
                                                 const IncrementalAlterConfigsRequest& request) {
  return alter_all(context, request);
}

IncrementalAlterConfigsResponse refuse(const IncrementalAlterConfigsRequest& request,
                                       const ApiError& error) {
  return refuse_all(request, error);
}

Decision<AlterConfigsResponse> decide(const Context& context, const AlterConfigsRequest& request) {
  return alter_all(context, request);
}

AlterConfigsResponse refuse(const AlterConfigsRequest& request, const ApiError& error) {
  return refuse_all(request, error);
}

}  // namespace keelson::controller
