#include "metadata/acl_index.h"

namespace keelson::metadata {
namespace {

std::int32_t types_key(std::int8_t resource_type, std::int8_t pattern_type) {
  return resource_type * 256 + pattern_type;
}

std::int32_t name_length(const AclBinding& acl) {
  return static_cast<std::int32_t>(acl.resource_name.size());
}

PersistentMap<std::string, AclIndex::Rules>& place_of(std::string_view host,
                                                      AclIndex::Hosts& hosts) {
  return host.find('/') == std::string_view::npos ? hosts.single : hosts.networks;
}

}  // namespace

void AclIndex::add(const AclBinding& acl) {
  Patterns& patterns = by_types_.edit(types_key(acl.resource_type, acl.pattern_type));
  ++patterns.name_lengths.edit(name_length(acl));
  Hosts& hosts = patterns.by_name.edit(acl.resource_name).edit(acl.principal);
  place_of(acl.host, hosts).edit(acl.host).insert({acl.operation, acl.permission_type});
}

void AclIndex::remove(const AclBinding& acl) {
  const std::int32_t types = types_key(acl.resource_type, acl.pattern_type);
  Patterns& patterns = by_types_.edit(types);
  Principals& principals = patterns.by_name.edit(acl.resource_name);
  Hosts& hosts = principals.edit(acl.principal);
  Rules& rules = place_of(acl.host, hosts).edit(acl.host);

  rules.erase({acl.operation, acl.permission_type});
  if (rules.empty()) place_of(acl.host, hosts).erase(acl.host);
  if (hosts.single.empty() && hosts.networks.empty()) principals.erase(acl.principal);
  if (principals.empty()) patterns.by_name.erase(acl.resource_name);
  if (--patterns.name_lengths.edit(name_length(acl)) == 0) {
    patterns.name_lengths.erase(name_length(acl));
  }
  if (patterns.by_name.empty()) by_types_.erase(types);
}

const AclIndex::Patterns& AclIndex::patterns(std::int8_t resource_type,
                                             std::int8_t pattern_type) const {
  static const Patterns none;
  const Patterns* found = by_types_.find(types_key(resource_type, pattern_type));
  return found != nullptr ? *found : none;
}

}  // namespace keelson::metadata
