#include "controller/loggers.h"

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/text.h"
#include "controller/audit.h"
#include "controller/config_resources.h"
#include "controller/effective_config.h"
#include "controller/request_items.h"

namespace keelson::controller {
namespace {

using Resource = IncrementalAlterConfigsRequest::Resource;

constexpr std::string_view root = "root";

struct NamedLevel {
  std::string_view name;
  log::Level level;
};

// Ours from the lowest up, and then those of Log4j that we have no match for.
constexpr auto levels = std::to_array<NamedLevel>({{"DEBUG", log::Level::debug},
                                                   {"INFO", log::Level::info},
                                                   {"WARN", log::Level::warn},
                                                   {"ERROR", log::Level::error},
                                                   {"TRACE", log::Level::debug},
                                                   {"FATAL", log::Level::error}});

ApiResult<log::Level> level_after(const IncrementalAlterConfigsRequest::Config& edit) {
  const ConfigOperation operation{edit.config_operation};
  if (operation != ConfigOperation::set && operation != ConfigOperation::remove) {
    return fail(ErrorCode::invalid_request, "A logger's level can only be set or deleted.");
  }
  if (edit.name != root) {
    return fail(ErrorCode::invalid_config, "There is no logger {}; Keelson has only {}.",
                quote(edit.name), root);
  }
  if (operation == ConfigOperation::remove) {
    return fail(ErrorCode::invalid_request, "The root logger must have a level; set another.");
  }
  const auto* found = std::ranges::find(levels, edit.value.value_or(""), &NamedLevel::name);
  if (found == levels.end()) {
    return fail(ErrorCode::invalid_config,
                "The level must be TRACE, DEBUG, INFO, WARN, ERROR or FATAL.");
  }
  return found->level;
}

ApiResult<> alter(NodeId self, const security::Caller& caller, const security::Access& access,
                  const Resource& wanted, bool validate_only) {
  TRY(access.require(security::AclOperation::cluster_action, security::cluster));
  TRY(check_names_this_node(self, wanted.resource_name));
  std::optional<log::Level> level;
  for (const auto& edit : wanted.configs) level = TRY(level_after(edit));
  if (!level || validate_only) return {};
  log::set_level(*level);
  log_admin_change(caller, "this node's log level was changed");
  return {};
}

bool is_logger(const Resource& wanted) {
  return metadata::ConfigResourceType{wanted.resource_type} ==
         metadata::ConfigResourceType::broker_logger;
}

}  // namespace

std::vector<IncrementalAlterConfigsResponse::Outcome> alter_loggers(
    NodeId self, const security::Caller& caller, const security::Access& access,
    IncrementalAlterConfigsRequest& request) {
  using Outcome = IncrementalAlterConfigsResponse::Outcome;
  std::vector<Outcome> outcomes;
  for (const Resource& wanted : request.resources) {
    if (!is_logger(wanted)) continue;
    outcomes.push_back(with_result(
        Outcome{.resource_type = wanted.resource_type, .resource_name = wanted.resource_name},
        alter(self, caller, access, wanted, request.validate_only)));
  }
  std::erase_if(request.resources, is_logger);
  return outcomes;
}

ApiResult<std::vector<DescribeConfigsResponse::Config>> describe_loggers(NodeId self,
                                                                         std::string_view name) {
  TRY(check_names_this_node(self, name));
  const auto* lowest = std::ranges::find_if(levels, log::enabled, &NamedLevel::level);
  return std::vector<DescribeConfigsResponse::Config>{
      {.name = std::string(root),
       .value = std::string(lowest != levels.end() ? lowest->name : "OFF"),
       .config_source = static_cast<std::int8_t>(ConfigSource::logger)}};
}

}  // namespace keelson::controller
