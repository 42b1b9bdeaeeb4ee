#include "sim/story.h"

#include <cstdio>

#include "base/log.h"

namespace keelson::sim {

Story::Story(const Scheduler& scheduler, bool aloud) : scheduler_(scheduler), aloud_(aloud) {
  log::set_level(log::Level::info);
  log::redirect([this](log::Level level, std::string_view line) {
    write(speaker_, line);
    require(level < log::Level::error || has_two_histories_, "{} logged an error: {}", speaker_,
            line);
  });
}

Story::~Story() {
  log::redirect([](log::Level, std::string_view) {});
}

void Story::absorb(std::string_view text) {
  const auto time = scheduler_.now().time_since_epoch().count();
  fingerprint_ = Random(fingerprint_ ^ std::hash<std::string_view>()(text) ^ time)();
}

void Story::write(std::string_view speaker, std::string_view line) {
  absorb(line);
  if (!aloud_) return;
  const std::chrono::duration<double> elapsed = scheduler_.now() - Scheduler::start;
  fmt::print("{:10.6f} {:>9}  {}\n", elapsed.count(), speaker, line);
  std::fflush(stdout);  // The next event may abort.
}

}  // namespace keelson::sim
