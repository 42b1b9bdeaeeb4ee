#include "config/key_table.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/invariant.h"
#include "base/text.h"
#include "config/values.h"
#include "protocol/java_decimal.h"
#include "protocol/schema.h"

namespace keelson::config {
namespace {

template <class T>
Result<std::string> parse_whole(const Key& key, std::string_view text) {
  return fmt::to_string(
      TRY(parse_in_range(text, std::max<std::int64_t>(key.low, std::numeric_limits<T>::min()),
                         std::min<std::int64_t>(key.high, std::numeric_limits<T>::max()))));
}

Result<std::string> parse_fraction(const Key& key, std::string_view text) {
  // Java also reads a plus sign, and the suffix of a literal.
  std::string_view digits = text;
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  if (!digits.empty() && digits.find_first_of("dDfF") == digits.size() - 1) digits.remove_suffix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number);
  const bool has_limit = key.high != std::numeric_limits<std::int64_t>::max();
  const bool in_range =
      number >= static_cast<double>(key.low) &&
      number <= (has_limit ? static_cast<double>(key.high) : std::numeric_limits<double>::max());
  if (error != std::errc() || stop != digits.end() || !in_range) {
    return fail("{} must be a number from {} to {}", quote(text), key.low, key.high);
  }
  return java_decimal(number);
}

Result<std::string> parse_choice(const Key& key, std::string_view text) {
  if (!key.choices.empty() && std::ranges::count(key.choices, text) == 0) {
    return fail("{} must be one of {}", quote(text), fmt::join(key.choices, ", "));
  }
  return std::string(text);
}

Result<std::string> parse_list(const Key& key, std::string_view text) {
  std::vector<std::string_view> items = split_list(text);
  if (!key.keeps_repeats) {
    std::set<std::string_view> seen;
    std::erase_if(items, [&](std::string_view item) { return !seen.insert(item).second; });
  }
  for (const std::string_view item : items) TRY(parse_choice(key, item));
  return fmt::to_string(fmt::join(items, ","));
}

Result<std::string> parse_typed(const Key& key, std::string_view text) {
  switch (key.type) {
    case ValueType::boolean:
      return fmt::to_string(TRY(parse_boolean(text)));
    case ValueType::int16:
      return parse_whole<std::int16_t>(key, text);
    case ValueType::int32:
      return parse_whole<std::int32_t>(key, text);
    case ValueType::int64:
      return parse_whole<std::int64_t>(key, text);
    case ValueType::float64:
      return parse_fraction(key, text);
    case ValueType::list:
      return parse_list(key, text);
    default:
      return parse_choice(key, text);
  }
}

}  // namespace

Result<std::string> Key::parse(std::string_view text) const {
  if (text.size() > string_bytes_max) return fail("is longer than {} bytes", string_bytes_max);
  std::string canonical = TRY(parse_typed(*this, trim(text)));
  if (extra_check != nullptr) TRY(extra_check(canonical));
  return canonical;
}

Result<std::string> Key::parse_as(const Synonym& synonym, std::string_view text) const {
  if (synonym.first_item) text = text.substr(0, text.find(','));
  const auto count = parse_integer<std::int64_t>(trim(text));
  if (type != ValueType::int64 || !count || text.size() > string_bytes_max) return parse(text);
  // Where -1 means no limit, a broker's key says so with any negative number.
  if (*count < 0) return parse(low == -1 ? "-1" : text);
  return parse(fmt::to_string(*count > high / synonym.unit ? high : *count * synonym.unit));
}

KeyTable::KeyTable(std::vector<Key> keys) : keys_(std::move(keys)) {
  std::ranges::sort(keys_, {}, &Key::name);
}

const Key* KeyTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(keys_, name, {}, &Key::name);
  return found != keys_.end() && found->name == name ? &*found : nullptr;
}

const Key& KeyTable::at(std::string_view name) const {
  const Key* key = find(name);
  INVARIANT(key != nullptr, "no key is named {}", name);
  return *key;
}

}  // namespace keelson::config
