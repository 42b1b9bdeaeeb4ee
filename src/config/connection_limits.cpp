#include "config/connection_limits.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "base/text.h"
#include "config/security_scope.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view per_ip_key = "max.connections.per.ip";
constexpr std::string_view per_ip_overrides_key = "max.connections.per.ip.overrides";

ConnectionLimits::Limit read_limit(Scope scope) {
  ConnectionLimits::Limit limit;
  scope.settings.read(scope.key("max.connections"), limit.connections, 0);
  scope.settings.read(scope.key("max.connection.creation.rate"), limit.rate, 0);
  return limit;
}

Result<> add_override(ConnectionLimits::ByHost& counts, std::string_view item) {
  const auto suits_a_host = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("-%._:", character);
  };
  const std::size_t colon = item.rfind(':');
  const std::string_view host = trim(item.substr(0, colon));
  const auto count = parse_integer<std::int32_t>(trim(item.substr(colon + 1)));
  if (colon == item.npos || !count || !std::ranges::all_of(host, suits_a_host)) {
    return fail("{} is not host:count, as in 10.0.0.7:100 or ::1:100", quote(item));
  }
  counts[std::string(host)] = *count;
  return {};
}

}  // namespace

ConnectionLimits read_connection_limits(const Properties& properties,
                                        const std::vector<SecuredListener>& listeners,
                                        Report& report) {
  ConnectionLimits limits{.all_listeners = read_limit(Scope(properties, report))};
  for (const SecuredListener& listener : listeners) {
    limits.by_listener[listener.name] = read_limit(Scope(properties, report, listener.name));
  }

  SettingsReader settings(properties, report);
  settings.read(per_ip_key, limits.per_ip.connections, 0);
  for (const std::string_view item : settings.list(per_ip_overrides_key)) {
    const Result<> added = add_override(limits.connections_by_host, item);
    if (!added) settings.refuse(per_ip_overrides_key, "{}", added.error().message);
  }
  if (limits.per_ip.connections == 0 && limits.connections_by_host.empty() &&
      settings.are_sound({per_ip_overrides_key})) {
    settings.refuse(per_ip_key, "0 would admit nobody; raise it, or list some hosts in {}",
                    per_ip_overrides_key);
  }
  settings.read("quota.window.num", limits.windows, 1);
  settings.read("quota.window.size.seconds", limits.window, 1, 1s);
  return limits;
}

}  // namespace keelson::config
