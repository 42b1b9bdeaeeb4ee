#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

// The operator's log. Any thread may write to it. Pass other people's text through quote().
namespace keelson::log {

enum class Level { debug, info, warn, error, off };

void set_level(Level lowest);
bool enabled(Level level);
void write(Level level, std::string_view line);

// Sends lines to `sink` in place of stderr. Call it before starting any thread.
void redirect(std::function<void(Level, std::string_view)> sink);

template <Level level>
struct AtLevel {
  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) const {
    if (enabled(level)) write(level, fmt::format(format, std::forward<Args>(args)...));
  }
};

inline constexpr AtLevel<Level::debug> debug;
inline constexpr AtLevel<Level::info> info;
inline constexpr AtLevel<Level::warn> warn;
inline constexpr AtLevel<Level::error> error;

}  // namespace keelson::log
