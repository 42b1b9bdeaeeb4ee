#include "tools/shell/terminal.h"

#include <editline/readline.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>
#include <cstring>
#include <iostream>

#include "tools/shell/shell.h"

namespace keelson::tools::shell {
namespace {

const Shell* completing = nullptr;  // The library's callbacks take no context.

char* next_choice(const char* word, int index) {
  static std::vector<std::string> choices;
  if (index == 0) {
    const std::string_view before(rl_line_buffer, rl_point - std::strlen(word));
    choices = completing->complete(word, before.find_first_not_of(' ') == std::string_view::npos);
    rl_completion_append_character = choices.size() == 1 && choices[0].ends_with('/') ? '\0' : ' ';
  }
  return index < std::ssize(choices) ? strdup(choices[index].c_str()) : nullptr;
}

char** complete(const char* word, int /*start*/, int /*end*/) {
  rl_attempted_completion_over = 1;  // Or it would offer the names of real files.
  return rl_completion_matches(word, next_choice);
}

void converse(Entry root) {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  Shell shell(std::move(root), std::cout, window.ws_col);
  completing = &shell;
  std::setlocale(LC_CTYPE, "");
  rl_basic_word_break_characters = " ";
  rl_attempted_completion_function = complete;
  std::cout << "[ Kafka Metadata Shell ]\n" << std::flush;
  while (!shell.has_exited()) {
    const std::unique_ptr<char, void (*)(void*)> line(readline(">> "), std::free);
    if (!line) break;
    if (*line != '\0') add_history(line.get());
    if (const Result<> ran = shell.run_line(line.get()); !ran)
      std::cout << ran.error().message << '\n';
    std::cout.flush();
  }
  completing = nullptr;
}

}  // namespace

Result<> read_commands(Entry root) {
  if (isatty(STDIN_FILENO) == 1) {
    converse(std::move(root));
    return {};
  }
  Shell shell(std::move(root), std::cout);
  for (std::string line; !shell.has_exited() && std::getline(std::cin, line);)
    TRY(shell.run_line(line));
  return shell.verdict();
}

}  // namespace keelson::tools::shell
