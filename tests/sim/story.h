#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "sim/scheduler.h"

namespace keelson::sim {

// What happened in a run, and the first thing that went wrong. While it lives it takes the log.
class Story {
 public:
  Story(const Scheduler& scheduler, bool aloud);
  Story(const Story&) = delete;
  ~Story();

  // Whose lines the log gets from now on.
  void set_speaker(std::string_view name) { speaker_ = name; }

  template <class... Args>
  void tell(fmt::format_string<Args...> format, Args&&... args) {
    write("*", fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
    if (holds || violation_) return;
    violation_ = fmt::format(otherwise, std::forward<Args>(args)...);
    write("VIOLATION", *violation_);
  }

  // From now on there are two clusters with one id, so nodes may refuse one another.
  void start_second_history() {
    tell("every voter is formatted again");
    has_two_histories_ = true;
  }
  [[nodiscard]] bool has_two_histories() const { return has_two_histories_; }

  // Takes `text` and the present time into the fingerprint.
  void absorb(std::string_view text);

  [[nodiscard]] const std::optional<std::string>& violation() const { return violation_; }
  // Two runs have the same one only if they said and sent the same things at the same times.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

 private:
  void write(std::string_view speaker, std::string_view line);

  const Scheduler& scheduler_;
  bool aloud_;
  bool has_two_histories_ = false;
  std::string speaker_;
  std::optional<std::string> violation_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace keelson::sim
