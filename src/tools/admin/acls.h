#pragma once

#include <istream>
#include <map>
#include <ostream>

#include "client/admin.h"
#include "security/rights.h"

namespace keelson::tools {

// A resource's pattern, or a filter of them.
struct AclPattern {
  security::ResourceType type{};
  std::string name;
  security::PatternType pattern{};

  auto operator<=>(const AclPattern&) const = default;
};

struct AclEntry {
  std::string principal;
  std::string host;
  security::AclOperation operation{};
  security::Permission permission{};

  auto operator<=>(const AclEntry&) const = default;
};

using Acls = std::map<AclPattern, std::set<AclEntry>>;

Result<> add_acls(client::Admin& admin, const Acls& acls, std::ostream& out);
// A pattern with no entries stands for all of its. It asks about each, unless `answers` is null.
Result<> remove_acls(client::Admin& admin, const Acls& acls, std::istream* answers,
                     std::ostream& out);
// Either list may be empty, for all.
Result<> list_acls(client::Admin& admin, const std::vector<AclPattern>& filters,
                   const std::vector<std::string>& principals, std::ostream& out);

}  // namespace keelson::tools
