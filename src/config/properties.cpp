#include "config/properties.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "config/small_file.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::string_view blanks = " \t\f";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
// The letter after a backslash, and the character that it stands for.
constexpr std::u16string_view escape_letters = u"tnrf";
constexpr std::u16string_view escaped_controls = u"\t\n\r\f";

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool is_continued(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

// Gives the text entry by entry, with comments dropped and continued lines joined.
class LineReader {
 public:
  struct Line {
    std::string text;
    int number = 0;
    bool follows_byte_order_mark = false;
  };

  explicit LineReader(std::string_view text) : rest_(text) {}

  std::optional<Line> next() {
    Line line;
    while (!rest_.empty()) {
      std::string_view part = take_physical_line();
      // Files that were joined with `cat` have these marks in the middle too.
      const bool is_marked = skip(part, byte_order_mark);
      part = skip_blanks(part);
      if (line.text.empty()) {
        if (part.empty() || part.front() == '#' || part.front() == '!') continue;
        line.number = number_;
        line.follows_byte_order_mark = is_marked;
      }
      const bool continued = is_continued(part);
      if (continued) part.remove_suffix(1);
      line.text += part;
      if (!continued) break;
    }
    return line.text.empty() ? std::nullopt : std::optional(std::move(line));
  }

 private:
  std::string_view take_physical_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++number_;
    return line;
  }

  std::string_view rest_;
  int number_ = 0;
};

std::pair<std::string_view, std::string_view> split_entry(std::string_view line) {
  std::size_t end = 0;
  while (end < line.size() && line[end] != '=' && line[end] != ':' &&
         blanks.find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' ? 2 : 1;
  }
  std::string_view value = skip_blanks(line.substr(std::min(end, line.size())));
  if (value.starts_with('=') || value.starts_with(':')) value = skip_blanks(value.substr(1));
  return {line.substr(0, end), value};
}

std::optional<char16_t> parse_code_unit(std::string_view digits) {
  std::uint16_t unit = 0;
  const char* const stop = std::from_chars(digits.begin(), digits.end(), unit, 16).ptr;
  return stop - digits.begin() == 4 ? std::optional<char16_t>(unit) : std::nullopt;
}

// Empty if a \u escape is malformed.
std::optional<std::string> unescape(std::string_view text) {
  const std::u16string units = to_utf16(text);
  std::u16string plain;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i] != '\\' || i + 1 == units.size()) {
      plain += units[i];
    } else if (units[++i] == 'u') {
      const auto unit = parse_code_unit(to_utf8(units.substr(i + 1, 4)));
      if (!unit) return std::nullopt;
      plain += *unit;
      i += 4;
    } else {
      const std::size_t control = escape_letters.find(units[i]);
      plain += control == std::u16string_view::npos ? units[i] : escaped_controls[control];
    }
  }
  return to_utf8(plain);
}

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char16_t unit : to_utf16(text)) {
    if (unit < ' ' || unit > '~') {
      escaped += fmt::format("\\u{:04X}", static_cast<int>(unit));
      continue;
    }
    if (std::u16string_view(u"\\=:#! ").find(unit) != std::u16string_view::npos) escaped += '\\';
    escaped += static_cast<char>(unit);
  }
  return escaped;
}

}  // namespace

Result<Properties> Properties::parse(std::string_view text, std::string source) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return fail("{} is encoded as UTF-16; save it as UTF-8", source);
  }
  if (text.find('\0') != std::string_view::npos) {
    return fail("{} holds NUL bytes, so it is UTF-16, damaged or not text; save it as UTF-8",
                source);
  }

  Properties properties;
  LineReader lines(text);
  while (const auto line = lines.next()) {
    std::string origin = fmt::format("{}:{}", source, line->number);
    const auto [raw_key, raw_value] = split_entry(line->text);
    auto key = unescape(raw_key);
    auto value = unescape(raw_value);
    if (!key || !value) {
      return fail(R"({}: \u must be followed by four hex digits; write a backslash as \\)", origin);
    }
    const auto [entry, is_new] = properties.entries_.try_emplace(*std::move(key));
    entry->second = {.value = *std::move(value),
                     .origin = std::move(origin),
                     .has_raw_utf8 = to_utf16(raw_value).size() < raw_value.size(),
                     .follows_byte_order_mark = line->follows_byte_order_mark,
                     .replaced = is_new ? std::nullopt : std::optional(entry->second.origin)};
  }
  properties.source_ = std::move(source);
  return properties;
}

Result<Properties> Properties::load(const std::string& path) {
  return parse(TRY(read_small_file(path)), path);
}

std::string Properties::to_text() const {
  std::string text;
  for (const auto& [key, entry] : entries_) {
    text += fmt::format("{}={}\n", escape(key), escape(entry.value));
  }
  return text;
}

void Properties::set(std::string key, std::string value) {
  set(std::move(key), std::move(value), source_);
}

void Properties::set(std::string key, std::string value, std::string origin) {
  entries_[std::move(key)] = {std::move(value), std::move(origin)};
}

void Properties::resolve(std::string_view key, Result<std::string> value) {
  Entry& entry = entries_.find(key)->second;
  if (!entry.written) entry.written = entry.value;
  entry.fault = value ? std::nullopt : std::optional(value.error());
  entry.value = std::move(value).value_or(*entry.written);
}

Result<> Properties::set_override(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::string_view key = trim(assignment.substr(0, equals));
  // The text is not shown, since it may be a password.
  if (equals == std::string_view::npos || key.empty()) {
    return fail("--override takes key=value, as in --override node.id=1");
  }
  set(std::string(key), std::string(assignment.substr(equals + 1)), "--override");
  return {};
}

std::optional<std::string_view> Properties::get(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  return found->second.value;
}

const std::string& Properties::origin(std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? source_ : found->second.origin;
}

}  // namespace keelson::config
