#include "base/log.h"

#include <array>
#include <atomic>
#include <memory>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace keelson::log {
namespace {

void write_to_stderr(Level level, std::string_view line) {
  static spdlog::logger logger = [] {
    spdlog::logger made("keelson", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("[%Y-%m-%d %H:%M:%S.%e] %l: %v");
    made.set_level(spdlog::level::trace);
    return made;
  }();
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  logger.log(levels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
}

std::atomic<Level> lowest_level = Level::info;
std::function<void(Level, std::string_view)> current_sink = write_to_stderr;

}  // namespace

void set_level(Level lowest) { lowest_level = lowest; }
bool enabled(Level level) { return level >= lowest_level; }
void write(Level level, std::string_view line) { current_sink(level, line); }
void redirect(std::function<void(Level, std::string_view)> sink) { current_sink = std::move(sink); }

}  // namespace keelson::log
