#include "config/client_metrics_keys.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "config/java_pattern.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr auto client_attributes = std::to_array<std::string_view>(
    {"client_id", "client_instance_id", "client_software_name", "client_software_version",
     "client_source_address", "client_source_port"});

Result<> check_selector(std::string_view selector) {
  // Brokers split it at every '=', and drop the empty parts at its end.
  while (selector.ends_with('=')) selector.remove_suffix(1);
  const std::size_t equals = selector.find('=');
  if (std::ranges::count(selector, '=') != 1 ||
      std::ranges::count(client_attributes, trim(selector.substr(0, equals))) == 0) {
    return fail("{} must be attribute=pattern, where the attribute is one of {}", quote(selector),
                fmt::join(client_attributes, ", "));
  }
  return check_java_pattern(trim(selector.substr(equals + 1)));
}

Result<> check_match(std::string_view selectors) {
  for (const std::string_view selector : split_list(selectors)) TRY(check_selector(selector));
  return {};
}

}  // namespace

const KeyTable& client_metrics_keys() {
  using enum ValueType;
  static const KeyTable table({
      {push_interval_key, int32, "300000", 100, 3'600'000},
      {.name = "match", .type = list, .default_value = "", .extra_check = check_match},
      {.name = "metrics", .type = list, .default_value = "", .extra_check = check_no_empty_item},
  });
  return table;
}

}  // namespace keelson::config
