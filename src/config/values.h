#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// How Kafka reads the text of a value, in a file or in a request. Views point into the argument.
namespace keelson::config {

// Without the blanks and control characters at either end.
std::string_view trim(std::string_view text);
// Trimmed, and without a `#` and all after it. Only for values that cannot hold one.
std::string_view without_comment(std::string_view text);
// Whether a `#` starts it or follows a blank.
bool may_end_in_comment(std::string_view text);
std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);

// The trimmed items between commas. Blank text has none.
std::vector<std::string_view> split_list(std::string_view text);
// The same without the empty ones, and each only once.
std::vector<std::string_view> distinct_items(std::string_view text);
// The items without trimming, so an empty text is one empty item.
std::vector<std::string_view> split_at_commas(std::string_view text);

// Refuses a list with nothing between two commas, or before or after one.
Result<> check_no_empty_item(std::string_view list);

Result<bool> parse_boolean(std::string_view text);
Result<std::int64_t> parse_in_range(std::string_view text, std::int64_t low, std::int64_t high);

}  // namespace keelson::config
