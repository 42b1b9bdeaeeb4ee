#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "sim/run.h"

namespace keelson::sim {
namespace {

std::string failure_notice;  // Made beforehand, since a signal handler may not allocate.

void on_fatal_signal(int signal) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, failure_notice.data(), failure_notice.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int run_seeds(std::uint64_t first, std::uint64_t count, bool aloud) {
  for (const int signal : {SIGABRT, SIGSEGV, SIGFPE}) std::signal(signal, on_fatal_signal);
  Outcome total;
  int failures = 0;
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    failure_notice = fmt::format("Seed {0} failed; `make sim SEED={0}` tells its story.\n", seed);
    const Outcome outcome = run_seed(seed, aloud);
    if (outcome.violation) {
      ++failures;
      fmt::print(stderr, "{}  {}\n", failure_notice, *outcome.violation);
    }
    total.epochs += outcome.epochs;
    total.records += outcome.records;
    total.acknowledged += outcome.acknowledged;
  }
  fmt::print("{} of {} seeds failed: {} epochs, {} committed records, {} acknowledged writes\n",
             failures, count, total.epochs, total.records, total.acknowledged);
  return failures == 0 ? 0 : 1;
}

int run_command(const std::vector<std::string>& words) {
  const auto number = [&](std::size_t index) { return parse_integer<std::uint64_t>(words[index]); };
  if (words.size() == 2 && words[0] == "story" && number(1)) return run_seeds(*number(1), 1, true);
  if (words.size() == 3 && words[0] == "seeds" && number(1) && number(2)) {
    return run_seeds(*number(1), *number(2), false);
  }
  fmt::print(stderr, "usage: simulate story SEED | simulate seeds FIRST COUNT\n");
  return 2;
}

}  // namespace
}  // namespace keelson::sim

int main(int argc, char** argv) { return keelson::sim::run_command({argv + 1, argv + argc}); }
