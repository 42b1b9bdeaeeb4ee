#include "metadata/keys.h"

namespace keelson::metadata {

QuotaEntity QuotaEntity::from_parts(const std::vector<QuotaEntityPart>& parts) {
  QuotaEntity entity;
  for (const QuotaEntityPart& part : parts) entity.names[part.entity_type] = part.entity_name;
  return entity;
}

std::vector<QuotaEntityPart> QuotaEntity::to_parts() const {
  std::vector<QuotaEntityPart> parts;
  for (const auto& [type, name] : names) parts.push_back({type, name});
  return parts;
}

AclBinding AclBinding::from_record(const AccessControlEntryRecord& record) {
  return {.resource_type = record.resource_type,
          .resource_name = record.resource_name,
          .pattern_type = record.pattern_type,
          .principal = record.principal,
          .host = record.host,
          .operation = record.operation,
          .permission_type = record.permission_type};
}

AccessControlEntryRecord AclBinding::to_record(const Uuid& id) const {
  return {.id = id,
          .resource_type = resource_type,
          .resource_name = resource_name,
          .pattern_type = pattern_type,
          .principal = principal,
          .host = host,
          .operation = operation,
          .permission_type = permission_type};
}

}  // namespace keelson::metadata
