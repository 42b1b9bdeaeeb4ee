#include "tools/metadata/times.h"

#include <absl/time/time.h>

#include "base/text.h"
#include "config/values.h"

namespace keelson::tools {
namespace {

std::string format_in(absl::TimeZone zone, Timestamp time, std::string_view pattern) {
  return absl::FormatTime(std::string(pattern), absl::FromUnixMillis(to_millis(time)), zone);
}

std::optional<Milliseconds> parse_age(std::string_view text) {
  constexpr std::array<std::pair<char, Milliseconds>, 4> units{
      {{'s', 1s}, {'m', 1min}, {'h', 1h}, {'d', 24h}}};
  for (const auto& [letter, unit] : units) {
    if (!text.ends_with(letter)) continue;
    if (const auto count = parse_integer<std::uint32_t>(text.substr(0, text.size() - 1)))
      return *count * unit;
  }
  return std::nullopt;
}

std::optional<Timestamp> parse_dated(const std::string& text) {
  if (text.starts_with("infinite")) return std::nullopt;  // Abseil takes that in any format.
  for (const std::string clock : {"T%H:%M:%E*S", " %H:%M:%E*S", "T%H:%M", " %H:%M", ""}) {
    for (const char* zone : {"", "%Ez"}) {
      absl::Time time;
      if (absl::ParseTime("%Y-%m-%d" + clock + zone, text, absl::LocalTimeZone(), &time, nullptr)) {
        return Timestamp(Milliseconds(absl::ToUnixMillis(time)));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<Timestamp> parse_time(std::string_view text, Timestamp now) {
  text = config::trim(text);
  if (const auto age = parse_age(text)) return now - *age;
  if (const auto time = parse_dated(std::string(text))) return *time;
  for (const Timestamp day : {now, now - 24h}) {
    const auto time = parse_dated(fmt::format("{} {}", local_date(day), text));
    if (time && *time <= now && text.find(':') != std::string_view::npos) return *time;
  }
  return fail(
      "{} is not a time; write it as 2026-03-01T12:00:03, as 12:00:03, or as an age such as 10m",
      quote(text));
}

std::string local_date(Timestamp time) {
  return format_in(absl::LocalTimeZone(), time, "%Y-%m-%d");
}
std::string local_time(Timestamp time) {
  return format_in(absl::LocalTimeZone(), time, "%H:%M:%E3S");
}
std::string local_date_and_time(Timestamp time) {
  return local_date(time) + ' ' + local_time(time);
}

std::string format_utc(Timestamp time, std::string_view pattern) {
  return format_in(absl::UTCTimeZone(), time, pattern);
}

std::string rough_span(Duration span) {
  if (span < 2s) return fmt::format("{} ms", to_millis(span));
  if (span < 2min) return fmt::format("{} s", span / 1s);
  if (span < 2h) return fmt::format("{} min", span / 1min);
  return span < 48h ? fmt::format("{} h", span / 1h) : fmt::format("{} days", span / 24h);
}

}  // namespace keelson::tools
