#include <unistd.h>

#include <csignal>
#include <limits>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "base/time.h"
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

struct Plan {
  std::uint64_t first = 1;
  std::uint64_t count = 1;
  Instant deadline = never;
  int failures_max = 10;
  bool aloud = false;
};

int run_seeds(const Plan& plan) {
  for (const int signal : {SIGABRT, SIGSEGV, SIGFPE}) std::signal(signal, on_fatal_signal);
  Outcome total;
  int failures = 0;
  std::uint64_t count = 0;
  while (count < plan.count && failures < plan.failures_max &&
         Instant::clock::now() < plan.deadline) {
    const std::uint64_t seed = plan.first + count++;
    failure_notice = fmt::format("Seed {0} failed; `make sim SEED={0}` tells its story.\n", seed);
    const Outcome outcome = run_seed(seed, plan.aloud);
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
  if (words.size() == 2 && words[0] == "story" && number(1)) {
    return run_seeds({.first = *number(1), .aloud = true});
  }
  if (words.size() == 3 && words[0] == "seeds" && number(1) && number(2)) {
    return run_seeds({.first = *number(1), .count = *number(2)});
  }
  if (words.size() == 3 && words[0] == "hunt" && number(1) && number(2)) {
    return run_seeds({.first = *number(1), .count = *number(2), .failures_max = 1});
  }
  if (words.size() == 3 && words[0] == "soak" && number(1) && number(2)) {
    return run_seeds({.first = *number(1),
                      .count = std::numeric_limits<std::uint64_t>::max(),
                      .deadline = Instant::clock::now() + std::chrono::seconds(*number(2))});
  }
  fmt::print(stderr,
             "usage: simulate story SEED          tells one run\n"
             "       simulate seeds FIRST COUNT   tells only of failures\n"
             "       simulate hunt FIRST COUNT    stops at the first failure\n"
             "       simulate soak FIRST SECONDS\n"
             "Seeds from {} on run real brokers with data.\n",
             first_data_seed);
  return 2;
}

}  // namespace
}  // namespace keelson::sim

int main(int argc, char** argv) { return keelson::sim::run_command({argv + 1, argv + argc}); }
