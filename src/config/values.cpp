#include "config/values.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace keelson::config {

std::string_view trim(std::string_view text) {
  const auto is_blank = [](unsigned char character) { return character <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, text.find('#')));
}

bool may_end_in_comment(std::string_view text) {
  return text.starts_with('#') || text.find(" #") != std::string_view::npos ||
         text.find("\t#") != std::string_view::npos;
}

std::string to_upper(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }
std::string to_lower(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return items;
}

std::vector<std::string_view> split_list(std::string_view text) {
  if (trim(text).empty()) return {};
  std::vector<std::string_view> items = split_at_commas(text);
  std::ranges::transform(items, items.begin(), trim);
  return items;
}

std::vector<std::string_view> distinct_items(std::string_view text) {
  std::vector<std::string_view> items = split_list(text);
  std::set<std::string_view> seen{""};
  std::erase_if(items, [&](std::string_view item) { return !seen.insert(item).second; });
  return items;
}

Result<> check_no_empty_item(std::string_view list) {
  if (std::ranges::count(split_list(list), "") > 0) return fail("the list has an empty item");
  return {};
}

Result<bool> parse_boolean(std::string_view text) {
  const std::string word = to_upper(trim(text));
  if (word != "TRUE" && word != "FALSE") return fail("{} must be true or false", quote(text));
  return word == "TRUE";
}

Result<std::int64_t> parse_in_range(std::string_view text, std::int64_t low, std::int64_t high) {
  const auto number = parse_integer<std::int64_t>(trim(text));
  if (!number || *number < low || *number > high) {
    return fail("{} must be a whole number from {} to {}", quote(text), low, high);
  }
  return *number;
}

}  // namespace keelson::config
