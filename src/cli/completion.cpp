#include <iostream>

#include "base/text.h"
#include "cli/commands.h"

namespace keelson::cli {
namespace {

// Walks the words that have been typed down the commands, and offers what may follow. After an
// option that takes a value it offers nothing, which leaves the shell to offer files.
constexpr std::string_view bash_script = R"(_keelson() {{
  local -A choices=({})
  local command=keelson word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ ${{choices[$command/$word]}} ]] && command+=/$word
  done
  [[ " ${{choices[$command]}} " == *" ${{COMP_WORDS[COMP_CWORD-1]}}= "* ]] && return
  COMPREPLY=($(compgen -W "${{choices[$command]//=/}}" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _keelson keelson
)";

std::string choices_under(const std::string& path, const Command& command) {
  std::string words = "--help";
  std::string deeper;
  for (const Option& option : command.options) {
    if (option.name.starts_with("--"))
      words += ' ' + option.name + (option.value.empty() ? "" : "=");
  }
  for (const Command& subcommand : command.subcommands) {
    words += ' ' + subcommand.name;
    deeper += choices_under(path + '/' + subcommand.name, subcommand);
  }
  return fmt::format("\n    [{}]='{}'{}", path, words, deeper);
}

Result<> print_script(const Arguments& arguments) {
  const std::string shell = arguments.at("SHELL");
  if (shell != "bash" && shell != "zsh")
    return fail("there is completion for bash and zsh, not for {}", quote(shell));
  if (shell == "zsh") std::cout << "autoload -U +X bashcompinit && bashcompinit\n";
  std::cout << fmt::format(bash_script, choices_under("keelson", program_command()));
  return {};
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a script that completes commands and options",
          .example = "source <(keelson completion bash)",
          .options = {{.name = "SHELL", .help = "bash or zsh", .required = true}},
          .run = print_script};
}

}  // namespace keelson::cli
