#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "metadata/keys.h"
#include "metadata/persistent_map.h"

namespace keelson::metadata {

// The ACLs, arranged for the authorizer: by resource, then by principal, then by host. No branch is
// ever empty.
class AclIndex {
 public:
  struct Rule {
    std::int8_t operation = 0;
    std::int8_t permission_type = 0;

    auto operator<=>(const Rule&) const = default;
  };
  using Rules = std::set<Rule>;

  struct Hosts {
    PersistentMap<std::string, Rules> single;
    PersistentMap<std::string, Rules> networks;  // Those with a slash.

    bool operator==(const Hosts&) const = default;
  };
  using Principals = PersistentMap<std::string, Hosts>;

  struct Patterns {
    PersistentMap<std::string, Principals> by_name;
    // How many ACLs have a name of each length, shortest first: the prefixes worth looking up.
    PersistentMap<std::int32_t, std::size_t> name_lengths;

    bool operator==(const Patterns&) const = default;
  };

  void add(const AclBinding& acl);     // It must be absent.
  void remove(const AclBinding& acl);  // It must be present.
  [[nodiscard]] const Patterns& patterns(std::int8_t resource_type, std::int8_t pattern_type) const;

  bool operator==(const AclIndex&) const = default;

 private:
  PersistentMap<std::int32_t, Patterns> by_types_;
};

}  // namespace keelson::metadata
