#include "controller/acls.h"

#include <set>

#include "base/text.h"
#include "config/node_config.h"
#include "controller/atomic_batch.h"
#include "controller/request_items.h"
#include "security/acl_search.h"
#include "security/ip_address.h"

namespace keelson::controller {
namespace {

using metadata::AclBinding;
using security::AclFilter;
using security::AclOperation;
using security::PatternType;
using security::Permission;
using security::ResourceType;

constexpr ErrorCode invalid = ErrorCode::invalid_request;

// Each filter of a DeleteAcls request may search, and match, every ACL.
constexpr std::size_t search_steps_max = 5'000'000;
constexpr std::size_t listed_max = 10 * batch_records_max;

ApiResult<> check_enabled(const config::NodeConfig& config) {
  if (config.authorizer.enabled) return {};
  return fail(ErrorCode::security_disabled,
              "The controller has no authorizer; set authorizer.class.name to use ACLs.");
}

ApiResult<> check_codes(const AclBinding& acl) {
  const AclFilter codes{.resource_type = ResourceType{acl.resource_type},
                        .pattern_type = PatternType{acl.pattern_type},
                        .operation = AclOperation{acl.operation},
                        .permission = Permission{acl.permission_type}};
  if (!codes.has_known_codes() || codes.resource_type == ResourceType::any ||
      codes.pattern_type < PatternType::literal || codes.operation == AclOperation::any ||
      codes.permission == Permission::any) {
    return fail(invalid,
                "An ACL needs a known resource type, pattern type, operation and permission; ANY "
                "and MATCH are for filters.");
  }
  return {};
}

ApiResult<> check_host(const metadata::Image& image, std::string_view host) {
  if (host.empty()) return fail(invalid, "The host is empty; use * for every host.");
  if (host.find('/') == std::string_view::npos) return {};
  if (!image.supports(MetadataVersion::cidr_acls)) {
    return fail(ErrorCode::unsupported_version,
                "A range of hosts needs metadata.version 4.4-IV1 or later.");
  }
  if (security::IpNetwork::parse(host)) return {};
  return fail(invalid, "{} is not a CIDR range, such as 10.0.0.0/8.", quote(host));
}

ApiResult<> check_acl(const metadata::Image& image, const AclBinding& acl) {
  TRY(check_codes(acl));
  if (acl.resource_name.empty()) {
    return fail(invalid, "The resource name is empty; use * for every resource.");
  }
  if (ResourceType{acl.resource_type} == ResourceType::cluster &&
      acl.resource_name != security::cluster.name) {
    return fail(invalid, "The cluster's resource name is always {}.", security::cluster.name);
  }
  if (acl.principal.find(':') == std::string::npos) {
    return fail(invalid, "The principal {} has no type; write it as User:name.",
                quote(acl.principal));
  }
  return check_host(image, acl.host);
}

AccessControlEntryRecord new_record(const Context& context, const AclBinding& acl) {
  Uuid id = Uuid::random(context.random);
  while (context.image.acls.contains(id)) id = Uuid::random(context.random);
  return acl.to_record(id);
}

// The filter refers to `given`.
template <class Given>
ApiResult<AclFilter> read_filter(const Given& given) {
  const AclFilter filter{ResourceType{given.resource_type_filter},
                         given.resource_name_filter,
                         PatternType{given.pattern_type_filter},
                         given.principal_filter,
                         given.host_filter,
                         AclOperation{given.operation},
                         Permission{given.permission_type}};
  if (filter.has_known_codes()) return filter;
  return fail(invalid,
              "The filter has an unknown resource type, pattern type, operation or permission.");
}

// Removes what the filters of one request match.
class Removal {
 public:
  explicit Removal(const metadata::Image& image) : image_(image) {}

  DeleteAclsResponse::Outcome apply(const DeleteAclsRequest::Filter& given) {
    const ApiResult<AclFilter> filter = read_filter(given);
    if (!filter) return {filter.error().code, filter.error().message};
    DeleteAclsResponse::Outcome outcome;
    steps_ += security::search(image_.acl_index, *filter, [&](const AclBinding& acl) {
      if (is_too_large()) return;
      // A second record for the same ACL would halt every Java controller.
      const Uuid id = *image_.acl_ids.find(acl);
      if (removed_.insert(id).second) batch_.add(RemoveAccessControlEntryRecord{id});
      ++listed_;
      outcome.matching_acls.push_back({ErrorCode::none, std::nullopt, acl.resource_type,
                                       acl.resource_name, acl.pattern_type, acl.principal, acl.host,
                                       acl.operation, acl.permission_type});
    });
    return outcome;
  }

  [[nodiscard]] bool is_too_large() const {
    return batch_.overflowed() || listed_ > listed_max || steps_ > search_steps_max;
  }
  std::vector<MetadataRecord> take() { return batch_.take(); }

 private:
  const metadata::Image& image_;
  AtomicBatch batch_;
  std::set<Uuid> removed_;
  std::size_t listed_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

Decision<CreateAclsResponse> decide(const Context& context, const CreateAclsRequest& request) {
  if (const ApiResult<> enabled = check_enabled(context.config); !enabled) {
    return {{}, refuse(request, enabled.error())};
  }
  AtomicBatch batch;
  std::set<AclBinding> created;
  CreateAclsResponse response;
  for (const CreateAclsRequest::Creation& wanted : request.creations) {
    const AclBinding acl{wanted.resource_type,  wanted.resource_name, wanted.resource_pattern_type,
                         wanted.principal,      wanted.host,          wanted.operation,
                         wanted.permission_type};
    const ApiResult<> valid = check_acl(context.image, acl);
    if (valid && !context.image.acl_ids.contains(acl) && created.insert(acl).second) {
      batch.add(new_record(context, acl));
    }
    if (batch.overflowed()) return {{}, refuse(request, too_large_for_a_batch())};
    response.results.push_back(with_result(CreateAclsResponse::Outcome(), valid));
  }
  return {batch.take(), std::move(response)};
}

CreateAclsResponse refuse(const CreateAclsRequest& request, const ApiError& error) {
  CreateAclsResponse response;
  response.results.assign(request.creations.size(), {error.code, error.message});
  return response;
}

Decision<DeleteAclsResponse> decide(const Context& context, const DeleteAclsRequest& request) {
  if (const ApiResult<> enabled = check_enabled(context.config); !enabled) {
    return {{}, refuse(request, enabled.error())};
  }
  Removal removal(context.image);
  DeleteAclsResponse response;
  for (const DeleteAclsRequest::Filter& filter : request.filters) {
    response.filter_results.push_back(removal.apply(filter));
    if (!removal.is_too_large()) continue;
    const std::string message = fmt::format(
        "These filters search or match too many ACLs; send fewer or narrower ones, which remove "
        "at most {} at a time.",
        batch_records_max);
    return {{}, refuse(request, {invalid, message})};
  }
  return {removal.take(), std::move(response)};
}

DeleteAclsResponse refuse(const DeleteAclsRequest& request, const ApiError& error) {
  DeleteAclsResponse response;
  response.filter_results.assign(request.filters.size(), {error.code, error.message});
  return response;
}

DescribeAclsResponse describe(const metadata::Image& image, const config::NodeConfig& config,
                              const DescribeAclsRequest& request) {
  const ApiResult<AclFilter> filter =
      check_enabled(config).and_then([&] { return read_filter(request); });
  if (!filter) return refuse(request, filter.error());

  DescribeAclsResponse response;
  auto& resources = response.resources;
  security::search(image.acl_index, *filter, [&](const AclBinding& acl) {
    const auto is_its_pattern = [&](const DescribeAclsResponse::Resource& resource) {
      return resource.resource_type == acl.resource_type &&
             resource.pattern_type == acl.pattern_type &&
             resource.resource_name == acl.resource_name;
    };
    if (resources.empty() || !is_its_pattern(resources.back())) {
      resources.push_back({acl.resource_type, acl.resource_name, acl.pattern_type});
    }
    resources.back().acls.push_back({acl.principal, acl.host, acl.operation, acl.permission_type});
  });
  return response;
}

DescribeAclsResponse refuse(const DescribeAclsRequest& /*request*/, const ApiError& error) {
  return {.error_code = error.code, .error_message = error.message};
}

}  // namespace keelson::controller
