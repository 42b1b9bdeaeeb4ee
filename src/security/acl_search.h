#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "metadata/acl_index.h"
#include "security/rights.h"

namespace keelson::security {

// A text that is absent, or a code that is `any`, matches everything. The pattern type `match`
// finds the ACLs that cover the named resource.
struct AclFilter {
  ResourceType resource_type = ResourceType::any;
  std::optional<std::string_view> resource_name;
  PatternType pattern_type = PatternType::any;
  std::optional<std::string_view> principal;
  std::optional<std::string_view> host;
  AclOperation operation = AclOperation::any;
  Permission permission = Permission::any;

  [[nodiscard]] bool has_known_codes() const;
};

// Visits the ACLs that match, with those of one resource pattern together. Returns how many entries
// of the index it looked at.
std::size_t search(const metadata::AclIndex& acls, const AclFilter& filter,
                   absl::FunctionRef<void(const metadata::AclBinding&)> visit);

}  // namespace keelson::security
