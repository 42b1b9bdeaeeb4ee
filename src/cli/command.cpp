#include "cli/command.h"

#include <utility>

#include "config/values.h"

namespace keelson::cli {

void Arguments::add(const std::string& name, std::vector<std::string> values) {
  values_[name] = std::move(values);
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::get(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  const std::string text = get(name).value_or("");
  std::vector<std::string> items;
  for (const std::string_view item : config::split_list(text)) {
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

Result<std::optional<int>> Arguments::integer(std::string_view name, int low, int high) const {
  const auto text = get(name);
  if (!text) return std::nullopt;
  const auto number = config::parse_in_range(*text, low, high);
  if (!number) return fail("{}: {}", name, number.error().message);
  return static_cast<int>(*number);
}

Result<std::string> Arguments::at_most_one(const std::vector<std::string>& names) const {
  std::string given;
  for (const std::string& name : names) {
    if (!has(name)) continue;
    if (!given.empty()) return fail("{} and {} exclude each other; give only one", given, name);
    given = name;
  }
  return given;
}

Result<std::string> Arguments::exactly_one(const std::vector<std::string>& names) const {
  std::string given = TRY(at_most_one(names));
  if (given.empty()) return fail("give either {}", fmt::join(names, " or "));
  return given;
}

}  // namespace keelson::cli
