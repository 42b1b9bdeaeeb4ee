#include "config/security_scope.h"

#include <absl/strings/match.h>

#include "config/broker_keys.h"
#include "config/values.h"

namespace keelson::config {

Scope::Scope(const Properties& properties, Report& report, std::string_view listener_name)
    : listener(to_lower(listener_name)), settings(properties, report), properties_(properties) {}

std::string Scope::own_key(std::string_view name) const {
  std::string key = fmt::format("{}{}.{}", listener_prefix, listener, name);
  if (properties_.get(key)) return key;
  for (const auto& [written, entry] : properties_.entries()) {
    if (absl::EqualsIgnoreCase(written, key)) return written;
  }
  return key;
}

std::string Scope::key(std::string_view name) const {
  if (is_client()) return std::string(name);
  const std::string own = own_key(name);
  return properties_.get(own) ? own : std::string(name);
}

std::string Scope::mechanism_key(std::string_view mechanism, std::string_view name) const {
  return is_client() ? std::string(name) : own_key(fmt::format("{}.{}", to_lower(mechanism), name));
}

}  // namespace keelson::config
