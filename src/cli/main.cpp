#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "cli/commands.h"
#include "cli/parser.h"

namespace keelson::cli {
namespace {

Command program() {
  return {.name = "keelson",
          .summary = "Apache Kafka's KRaft controller as one native program.",
          .subcommands = {start_command(), check_config_command(), storage_command(),
                          metadata_quorum_command(), features_command(), dump_log_command(),
                          dev_command()}};
}

// A reader such as `head` may leave when it has seen enough. A full disk is a failure.
Result<> finish_output() {
  struct stat output{};
  if (std::cout.flush() || (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode)))
    return {};
  return fail("cannot write all of the output; check the space left where it goes");
}

}  // namespace
}  // namespace keelson::cli

int main(int argc, char** argv) {
  using namespace keelson::cli;
  // Losing the reader of our output must not stop a node, or a format halfway.
  std::signal(SIGPIPE, SIG_IGN);

  const auto outcome =
      dispatch(program(), {argv + 1, argv + argc}, std::cout).and_then(finish_output);
  if (outcome) return EXIT_SUCCESS;
  std::istringstream causes(outcome.error().message);
  for (std::string line; std::getline(causes, line);) std::cerr << "keelson: " + line + "\n";
  return EXIT_FAILURE;
}
