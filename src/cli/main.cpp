#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>
#include <sstream>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/parser.h"

namespace keelson::cli {
namespace {

// A link named kafka-topics.sh, or kafka-topics, stands for `keelson topics`.
std::vector<std::string> words_of(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  const std::string script = std::filesystem::path(words.at(0)).stem().string();
  if (std::string_view command = script; skip(command, "kafka-")) {
    words[0] = command == "server-start" ? "start" : command;
  } else {
    words.erase(words.begin());
  }
  return words;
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

  const auto status = dispatch(program_command(), words_of({argv, argv + argc}), std::cout);
  const auto outcome = status.and_then([](int /*status*/) { return finish_output(); });
  if (outcome) return *status;
  std::istringstream causes(outcome.error().message);
  for (std::string line; std::getline(causes, line);) std::cerr << "keelson: " + line + "\n";
  return EXIT_FAILURE;
}
