#include "security/acl_search.h"

#include <utility>

namespace keelson::security {
namespace {

using metadata::AclBinding;
using metadata::AclIndex;

constexpr ResourceType last_resource_type = ResourceType::user;

template <class Code>
bool is_up_to(Code code, Code last) {
  return code >= Code::any && code <= last;
}

template <class Code>
bool matches(Code wanted, std::int8_t code) {
  return wanted == Code::any || wanted == Code{code};
}

// Walks down the index, filling in `acl_` on the way.
class Search {
 public:
  Search(const AclFilter& filter, absl::FunctionRef<void(const AclBinding&)> visit)
      : filter_(filter), visit_(visit) {}

  void among(const AclIndex& acls, std::int8_t resource_type, PatternType pattern_type) {
    acl_.resource_type = resource_type;
    acl_.pattern_type = static_cast<std::int8_t>(pattern_type);
    const AclIndex::Patterns& patterns = acls.patterns(resource_type, acl_.pattern_type);
    const std::optional<std::string_view>& name = filter_.resource_name;
    const auto named = [&](std::optional<std::string_view> wanted) {
      descend(patterns.by_name, wanted, acl_.resource_name);
    };
    if (!name || filter_.pattern_type != PatternType::match) return named(name);

    if (pattern_type == PatternType::literal) {
      named(name);
      if (name != wildcard) named(wildcard);
      return;
    }
    for (const auto& [length, count] : patterns.name_lengths) {
      if (std::cmp_greater(length, name->size())) break;
      named(name->substr(0, length));
    }
  }

  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  template <class Map>
  void descend(const Map& map, std::optional<std::string_view> wanted, std::string& field) {
    const auto enter = [&](std::string_view key, const auto& branch) {
      ++steps_;
      field = key;
      within(branch);
    };
    if (!wanted) {
      for (const auto& [key, branch] : map) enter(key, branch);
    } else if (const auto* branch = map.find(*wanted)) {
      enter(*wanted, *branch);
    }
  }

  void within(const AclIndex::Principals& principals) {
    descend(principals, filter_.principal, acl_.principal);
  }

  void within(const AclIndex::Hosts& hosts) {
    descend(hosts.single, filter_.host, acl_.host);
    descend(hosts.networks, filter_.host, acl_.host);
  }

  void within(const AclIndex::Rules& rules) {
    for (const auto& [operation, permission] : rules) {
      if (!matches(filter_.operation, operation) || !matches(filter_.permission, permission))
        continue;
      acl_.operation = operation;
      acl_.permission_type = permission;
      visit_(acl_);
    }
  }

  const AclFilter& filter_;
  absl::FunctionRef<void(const AclBinding&)> visit_;
  AclBinding acl_;
  std::size_t steps_ = 0;
};

}  // namespace

bool AclFilter::has_known_codes() const {
  return is_up_to(resource_type, last_resource_type) &&
         is_up_to(pattern_type, PatternType::prefixed) &&
         is_up_to(operation, AclOperation::two_phase_commit) &&
         is_up_to(permission, Permission::allow);
}

std::size_t search(const AclIndex& acls, const AclFilter& filter,
                   absl::FunctionRef<void(const AclBinding&)> visit) {
  Search search(filter, visit);
  const bool of_both_types =
      filter.pattern_type == PatternType::any || filter.pattern_type == PatternType::match;
  for (std::int8_t type = 0; ResourceType{type} <= last_resource_type; ++type) {
    if (!matches(filter.resource_type, type)) continue;
    for (const PatternType pattern : {PatternType::literal, PatternType::prefixed}) {
      if (of_both_types || filter.pattern_type == pattern) search.among(acls, type, pattern);
    }
  }
  return search.steps();
}

}  // namespace keelson::security
