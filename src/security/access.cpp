#include "security/access.h"

#include <array>

#include "base/log.h"
#include "base/text.h"
#include "config/node_config.h"
#include "metadata/acl_index.h"
#include "security/ip_address.h"

namespace keelson::security {
namespace {

using metadata::AclIndex;

constexpr std::string_view every_principal = "User:*";

// As kafka-acls.sh takes them, from code 1.
constexpr std::array operation_labels{"Any",           "All",
                                      "Read",          "Write",
                                      "Create",        "Delete",
                                      "Alter",         "Describe",
                                      "ClusterAction", "DescribeConfigs",
                                      "AlterConfigs",  "IdempotentWrite",
                                      "CreateTokens",  "DescribeTokens",
                                      "TwoPhaseCommit"};
constexpr std::array resource_labels{
    "Any", "Topic", "Group", "Cluster", "TransactionalId", "DelegationToken", "User"};

ErrorCode denial_code(ResourceType type) {
  switch (type) {
    case ResourceType::topic:
      return ErrorCode::topic_authorization_failed;
    case ResourceType::group:
      return ErrorCode::group_authorization_failed;
    case ResourceType::transactional_id:
      return ErrorCode::transactional_id_authorization_failed;
    case ResourceType::delegation_token:
    case ResourceType::user:
      return ErrorCode::delegation_token_authorization_failed;
    default:
      return ErrorCode::cluster_authorization_failed;
  }
}

// Whether an ACL that allows `granted` also allows `wanted`. One that denies implies nothing.
bool implies(AclOperation granted, AclOperation wanted) {
  using enum AclOperation;
  if (wanted == describe_configs) return granted == alter_configs;
  return wanted == describe &&
         (granted == read || granted == write || granted == delete_ || granted == alter);
}

// What the ACLs that cover one resource say about one caller and operation.
class Findings {
 public:
  Findings(const Caller& caller, AclOperation wanted)
      : principal_(caller.principal.to_string()), host_(caller.host), wanted_(wanted) {}

  void add(const AclIndex::Principals* pattern) {
    if (pattern == nullptr) return;
    covered_ = true;
    add(pattern->find(principal_));
    add(pattern->find(every_principal));
  }

  [[nodiscard]] bool verdict(bool if_no_acl) const {
    return covered_ ? allowed_ && !denied_ : if_no_acl;
  }

 private:
  void add(const AclIndex::Hosts* hosts) {
    if (hosts == nullptr) return;
    add(hosts->single.find(host_));
    add(hosts->single.find(wildcard));
    if (hosts->networks.empty()) return;
    const std::optional<IpAddress> address = IpAddress::parse(host_);
    for (const auto& [text, rules] : hosts->networks) {
      const std::optional<IpNetwork> network = IpNetwork::parse(text);
      if (address && network && network->contains(*address)) add(&rules);
    }
  }

  void add(const AclIndex::Rules* rules) {
    if (rules == nullptr) return;
    for (const AclIndex::Rule& rule : *rules) {
      const AclOperation operation{rule.operation};
      const bool named = operation == AclOperation::all || operation == wanted_;
      if (Permission{rule.permission_type} == Permission::allow) {
        allowed_ = allowed_ || named || implies(operation, wanted_);
      } else {
        denied_ = denied_ || named;
      }
    }
  }

  std::string principal_;
  std::string_view host_;
  AclOperation wanted_;
  bool covered_ = false;
  bool allowed_ = false;
  bool denied_ = false;
};

std::vector<AclOperation> operations_on(ResourceType type) {
  using enum AclOperation;
  if (type == ResourceType::topic) {
    return {read, write, create, delete_, alter, describe, describe_configs, alter_configs};
  }
  if (type == ResourceType::group)
    return {read, delete_, describe, describe_configs, alter_configs};
  return {create,           alter,         describe,        cluster_action,
          describe_configs, alter_configs, idempotent_write};
}

}  // namespace

bool Access::is_unrestricted() const {
  return !config_.enabled || config_.super_users.contains(caller_.principal.to_string());
}

bool Access::allows(AclOperation operation, Resource resource) const {
  if (is_unrestricted()) return true;

  const auto patterns = [&](PatternType type) -> const AclIndex::Patterns& {
    return acls_.patterns(static_cast<std::int8_t>(resource.type), static_cast<std::int8_t>(type));
  };
  Findings findings(caller_, operation);
  const AclIndex::Patterns& literals = patterns(PatternType::literal);
  findings.add(literals.by_name.find(resource.name));
  findings.add(literals.by_name.find(wildcard));
  const AclIndex::Patterns& prefixes = patterns(PatternType::prefixed);
  for (const auto& [length, count] : prefixes.name_lengths) {
    if (std::cmp_greater(length, resource.name.size())) break;
    findings.add(prefixes.by_name.find(resource.name.substr(0, length)));
  }
  return findings.verdict(config_.allow_if_no_acl);
}

ApiResult<> Access::require(AclOperation operation, Resource resource) const {
  if (allows(operation, resource)) return {};
  const std::string principal = quote(caller_.principal.to_string());
  const std::string_view action = operation_labels.at(static_cast<int>(operation) - 1);
  const std::string right =
      fmt::format("{} on {} {}", action, resource_labels.at(static_cast<int>(resource.type) - 1),
                  quote(resource.name));
  log::info("Denied {} to {} from {}; an ACL or super.users would admit it", right, principal,
            caller_.host);
  // The name is left out, since a caller who gave a topic's id may not be meant to learn it.
  return fail(denial_code(resource.type), "{} is not authorized for {} here.", principal, action);
}

std::int32_t Access::authorized_operations(Resource resource) const {
  if (!allows(AclOperation::describe, resource)) return 0;
  std::int32_t bits = 0;
  for (const AclOperation operation : operations_on(resource.type)) {
    if (allows(operation, resource)) bits |= 1 << static_cast<int>(operation);
  }
  return bits;
}

}  // namespace keelson::security
