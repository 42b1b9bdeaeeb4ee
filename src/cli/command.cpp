#include "cli/command.h"

#include <algorithm>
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

Result<std::optional<std::int64_t>> Arguments::large_integer(std::string_view name,
                                                             std::int64_t low,
                                                             std::int64_t high) const {
  const auto text = get(name);
  if (!text) return std::nullopt;
  const auto number = config::parse_in_range(*text, low, high);
  if (!number) return fail("{}: {}", name, number.error().message);
  return *number;
}

Result<std::optional<int>> Arguments::integer(std::string_view name, int low, int high) const {
  return std::optional<int>(TRY(large_integer(name, low, high)));
}

Result<std::optional<NodeId>> Arguments::node_id(std::string_view name) const {
  return std::optional<NodeId>(TRY(integer(name, 0, INT32_MAX)));
}

Result<> Arguments::only_with(const std::vector<std::string>& actions,
                              const std::vector<std::string>& names) const {
  const auto is_given = [&](const std::string& name) { return has(name); };
  const auto stray = std::ranges::find_if(names, is_given);
  if (stray == names.end() || std::ranges::any_of(actions, is_given)) return {};
  return fail("{} goes only with {}", *stray, fmt::join(actions, " or "));
}

Result<std::string> Arguments::needed(std::string_view name, std::string_view action) const {
  if (!has(name)) return fail("{} needs {}", action, name);
  return at(name);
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
