#pragma once

#include <string>

#include "base/error.h"
#include "base/time.h"

namespace keelson::tools {

// `2026-03-01 12:00:03.120`, with or without a `T`, a zone, or the parts from the right; `12:00:03`
// for the last time that the clock showed that; or an age such as `90s`, `10m`, `2h` or `3d`.
Result<Timestamp> parse_time(std::string_view text, Timestamp now);

// In this machine's time zone.
std::string local_date(Timestamp time);
std::string local_time(Timestamp time);
std::string local_date_and_time(Timestamp time);

// `pattern` is strftime's, with Abseil's additions.
std::string format_utc(Timestamp time, std::string_view pattern = "%Y-%m-%dT%H:%M:%E3SZ");

// Such as "40 s" or "3 h".
std::string rough_span(Duration span);

}  // namespace keelson::tools
