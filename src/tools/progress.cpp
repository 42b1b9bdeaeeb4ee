#include "tools/progress.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include <fmt/format.h>

namespace keelson::tools {
namespace {

constexpr Duration period = 100ms;
constexpr std::string_view erase_line = "\r\033[K";

}  // namespace

Progress::Progress(std::string work)
    : work_(std::move(work)),
      next_(isatty(STDERR_FILENO) == 1 ? Instant::clock::now() + period : never) {}

Progress::~Progress() {
  if (is_shown_) std::cerr << erase_line;
}

void Progress::make_way() {
  static const bool shares_terminal = isatty(STDOUT_FILENO) == 1;
  if (shares_terminal && std::exchange(is_shown_, false)) std::cerr << erase_line;
}

void Progress::show(std::uint64_t done, std::uint64_t total) {
  if (next_ == never || Instant::clock::now() < next_) return;
  next_ = Instant::clock::now() + period;
  is_shown_ = true;
  std::cerr << fmt::format("{}{}: {}%", erase_line, work_,
                           100 * std::min(done, total) / std::max<std::uint64_t>(total, 1));
}

}  // namespace keelson::tools
