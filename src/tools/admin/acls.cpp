#include "tools/admin/acls.h"

#include <fmt/ostream.h>

#include "config/values.h"
#include "protocol/security_messages.h"
#include "security/acl_names.h"

namespace keelson::tools {
namespace {

using client::check_outcome;
using security::AclOperation;
using security::name_of;
using security::PatternType;
using security::Permission;
using security::ResourceType;

constexpr std::int8_t code(auto value) { return static_cast<std::int8_t>(value); }

std::string to_string(const AclPattern& pattern) {
  return fmt::format("ResourcePattern(resourceType={}, name={}, patternType={})",
                     name_of(security::resource_type_names, code(pattern.type)), pattern.name,
                     name_of(security::pattern_type_names, code(pattern.pattern)));
}

std::string to_string(const AclEntry& entry) {
  return fmt::format("(principal={}, host={}, operation={}, permissionType={})", entry.principal,
                     entry.host, name_of(security::operation_names, code(entry.operation)),
                     name_of(security::permission_names, code(entry.permission)));
}

std::string to_lines(const std::set<AclEntry>& entries) {
  std::string lines;
  for (const AclEntry& entry : entries) lines += (lines.empty() ? "\t" : "\n\t") + to_string(entry);
  return lines;
}

// DescribeAcls and DeleteAcls filter alike. Null stands for any.
template <class Filter>
Filter filter_for(const AclPattern* pattern, const AclEntry* entry) {
  Filter filter{
      code(ResourceType::any), {}, code(PatternType::any), {}, {}, code(AclOperation::any),
      code(Permission::any)};
  if (pattern != nullptr) {
    filter.resource_type_filter = code(pattern->type);
    filter.resource_name_filter = pattern->name;
    filter.pattern_type_filter = code(pattern->pattern);
  }
  if (entry != nullptr) {
    filter.principal_filter = entry->principal;
    filter.host_filter = entry->host;
    filter.operation = code(entry->operation);
    filter.permission_type = code(entry->permission);
  }
  return filter;
}

Result<> collect(client::Admin& admin, const AclPattern* filter, Acls& found) {
  const DescribeAclsResponse response =
      TRY(admin.call(filter_for<DescribeAclsRequest>(filter, nullptr)));
  TRY(check_outcome(response, "list the ACLs"));
  for (const auto& [type, name, pattern, acls] : response.resources) {
    for (const auto& [principal, host, operation, permission] : acls) {
      found[{ResourceType{type}, name, PatternType{pattern}}].insert(
          {principal, host, AclOperation{operation}, Permission{permission}});
    }
  }
  return {};
}

Result<> check_operations(const Acls& acls) {
  using enum AclOperation;
  static const std::map<ResourceType, std::set<AclOperation>> supported{
      {ResourceType::topic,
       {all, read, write, create, describe, delete_, alter, describe_configs, alter_configs}},
      {ResourceType::group, {all, read, describe, delete_, describe_configs, alter_configs}},
      {ResourceType::cluster,
       {all, create, cluster_action, describe_configs, alter_configs, idempotent_write, alter,
        describe}},
      {ResourceType::transactional_id, {all, describe, write, two_phase_commit}},
      {ResourceType::delegation_token, {all, describe}},
      {ResourceType::user, {all, create_tokens, describe_tokens}}};
  for (const auto& [pattern, entries] : acls) {
    std::vector<std::string_view> names;
    for (const AclOperation operation : supported.at(pattern.type))
      names.push_back(name_of(security::operation_names, code(operation)));
    for (const AclEntry& entry : entries) {
      if (supported.at(pattern.type).contains(entry.operation)) continue;
      return fail("a {} has only the operations {}",
                  name_of(security::resource_type_names, code(pattern.type)),
                  fmt::join(names, ", "));
    }
  }
  return {};
}

void print_acls(const Acls& acls, const std::string* principal, std::ostream& out) {
  for (auto [pattern, entries] : acls) {
    if (principal != nullptr)
      std::erase_if(entries, [&](const AclEntry& entry) { return entry.principal != *principal; });
    if (!entries.empty())
      fmt::print(out, "Current ACLs for resource `{}`:\n{}\n\n", to_string(pattern),
                 to_lines(entries));
  }
}

}  // namespace

Result<> add_acls(client::Admin& admin, const Acls& acls, std::ostream& out) {
  TRY(check_operations(acls));
  for (const auto& [pattern, entries] : acls) {
    if (entries.empty())
      return fail("say whom the ACLs are for, with --allow-principal or --deny-principal");
    if (pattern.pattern < PatternType::literal)
      return fail("a new ACL's --resource-pattern-type is literal or prefixed");
  }
  for (const auto& [pattern, entries] : acls) {
    Acls existing;
    TRY(collect(admin, &pattern, existing));
    CreateAclsRequest request;
    std::set<AclEntry> added;
    for (const AclEntry& entry : entries) {
      if (existing[pattern].contains(entry)) {
        fmt::print(out, "Acl (pattern={}, entry={}) already exists.\n", to_string(pattern),
                   to_string(entry));
        continue;
      }
      added.insert(entry);
      request.creations.push_back({code(pattern.type), pattern.name, code(pattern.pattern),
                                   entry.principal, entry.host, code(entry.operation),
                                   code(entry.permission)});
    }
    if (added.empty()) continue;
    fmt::print(out, "Adding ACLs for resource `{}`: \n {}\n\n", to_string(pattern),
               to_lines(added));
    for (const auto& outcome : TRY(admin.call(request)).results)
      TRY(check_outcome(outcome, "add the ACLs"));
  }
  return {};
}

Result<> remove_acls(client::Admin& admin, const Acls& acls, std::istream* answers,
                     std::ostream& out) {
  TRY(check_operations(acls));
  for (const auto& [pattern, entries] : acls) {
    if (answers != nullptr) {
      const std::string what = entries.empty()
                                   ? "delete all ACLs for"
                                   : fmt::format("remove ACLs: \n {}\n from", to_lines(entries));
      out << fmt::format("Are you sure you want to {} resource filter `{}`? (y/n)\n", what,
                         to_string(pattern))
          << std::flush;
      std::string answer;
      if (!std::getline(*answers, answer))
        return fail("there was no answer; give --force to remove them without being asked");
      if (config::to_lower(config::trim(answer)) != "y") continue;
    }
    DeleteAclsRequest request;
    if (entries.empty())
      request.filters.push_back(filter_for<DeleteAclsRequest::Filter>(&pattern, nullptr));
    for (const AclEntry& entry : entries)
      request.filters.push_back(filter_for<DeleteAclsRequest::Filter>(&pattern, &entry));
    for (const auto& outcome : TRY(admin.call(request)).filter_results) {
      TRY(check_outcome(outcome, "remove the ACLs"));
      for (const auto& acl : outcome.matching_acls) TRY(check_outcome(acl, "remove an ACL"));
    }
  }
  return {};
}

Result<> list_acls(client::Admin& admin, const std::vector<AclPattern>& filters,
                   const std::vector<std::string>& principals, std::ostream& out) {
  Acls found;
  if (filters.empty()) TRY(collect(admin, nullptr, found));
  for (const AclPattern& filter : filters) TRY(collect(admin, &filter, found));
  if (principals.empty()) print_acls(found, nullptr, out);
  for (const std::string& principal : principals) {
    fmt::print(out, "ACLs for principal `{}`\n", principal);
    print_acls(found, &principal, out);
  }
  return {};
}

}  // namespace keelson::tools
