#include "tools/shell/shell.h"

#include <fnmatch.h>

#include <algorithm>

#include <absl/strings/str_split.h>
#include <fmt/ostream.h>

#include "base/text.h"

namespace keelson::tools::shell {
namespace {

const std::vector<std::string> here{"."};

std::vector<std::string> sorted_names(const Entry& directory) {
  std::vector<std::string> names = directory.names();
  std::ranges::sort(names);
  return names;
}

// Has `*`, `?` and one level of `{a,b}`.
bool matches(const std::string& glob, const std::string& name) {
  const std::size_t open = glob.find('{');
  const std::size_t close = glob.find('}', open);
  if (close == std::string::npos) return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  const std::vector<std::string> choices =
      absl::StrSplit(glob.substr(open + 1, close - open - 1), ',');
  return std::ranges::any_of(choices, [&](const std::string& choice) {
    return matches(glob.substr(0, open) + choice + glob.substr(close + 1), name);
  });
}

Result<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (open_quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == open_quote || (open_quote == 0 && (letter == '"' || letter == '\''))) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else {
      words.back() +=
          letter == '\\' && open_quote != '\'' && at + 1 < line.size() ? line[++at] : letter;
    }
  }
  if (open_quote != 0) return fail("a {} is not closed", open_quote);
  return words;
}

}  // namespace

struct Shell::Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  void (Shell::*run)(Words);
  std::size_t words_min = 0;
  std::size_t words_max = SIZE_MAX;
};

std::span<const Shell::Command> Shell::commands() {
  static constexpr std::array<Command, 10> all{{
      {"cat", "PATH...", "Print files", &Shell::cat, 1},
      {"cd", "[PATH]", "Change the working directory", &Shell::cd, 0, 1},
      {"exit", "", "Leave the shell", &Shell::exit, 0, 0},
      {"find", "[PATH...]", "List all that is under the paths", &Shell::find},
      {"help", "", "List the commands", &Shell::help},
      {"history", "[COUNT]", "List the lines that were typed", &Shell::history, 0, 1},
      {"ls", "[PATH...]", "List directories", &Shell::ls},
      {"man", "COMMAND", "Describe a command", &Shell::help, 1, 1},
      {"pwd", "", "Print the working directory", &Shell::pwd, 0, 0},
      {"tree", "PATH...", "Print all that is under the paths", &Shell::tree, 1},
  }};
  return all;
}

Result<> Shell::run(Words words) {
  if (words.empty()) return {};
  const auto command = std::ranges::find(commands(), words[0], &Command::name);
  if (command == commands().end())
    return fail("{} is not a command of the shell; `help` lists them", quote(words[0]));
  words = words.subspan(1);
  if (words.size() < command->words_min || words.size() > command->words_max) {
    return fail("write it as `{} {}`", command->name, command->usage);
  }
  (this->*command->run)(words);
  return {};
}

Result<> Shell::run_line(std::string_view line) {
  const std::vector<std::string> words = TRY(split_words(line));
  if (!words.empty()) history_.emplace_back(line);
  return run(words);
}

std::vector<Shell::Found> Shell::resolve(const std::string& glob) const {
  std::vector<std::string> parts = glob.starts_with('/') ? std::vector<std::string>() : directory_;
  for (const absl::string_view part : absl::StrSplit(glob, '/', absl::SkipEmpty())) {
    if (part == ".." && !parts.empty()) parts.pop_back();
    if (part != ".." && part != ".") parts.emplace_back(part);
  }
  std::vector<Found> found{{{}, root_}};
  for (const std::string& part : parts) {
    for (const Found& parent : std::exchange(found, {})) {
      const auto enter = [&](const std::string& name) {
        std::optional<Entry> child = parent.entry.child(name);
        if (!child) return false;
        found.emplace_back(Found{parent.path, *std::move(child)}).path.push_back(name);
        return true;
      };
      if (!parent.entry.is_directory() || enter(part) ||
          part.find_first_of("*?{") == std::string::npos)
        continue;
      for (const std::string& name : sorted_names(parent.entry)) {
        if (matches(part, name)) enter(name);
      }
    }
  }
  return found;
}

std::vector<Shell::Found> Shell::resolve(const std::string& glob, std::string_view command,
                                         std::string_view complaint) {
  std::vector<Found> found = resolve(glob);
  if (found.empty()) complain(command, glob, complaint);
  return found;
}

void Shell::complain(std::string_view command, std::string_view target,
                     std::string_view complaint) {
  fmt::print(out_, "{}: {}: {}\n", command, target, complaint);
  ++complaints_;
}

Result<> Shell::verdict() const {
  if (complaints_ == 0) return {};
  return fail("{} of the arguments could not be used; the output says why", complaints_);
}

std::vector<std::string> Shell::complete(const std::string& word, bool is_first) const {
  std::vector<std::string> choices;
  for (const Command& command : commands()) {
    if (is_first && command.name.starts_with(word)) choices.emplace_back(command.name);
  }
  const std::string folder = word.substr(0, word.rfind('/') + 1);
  const std::vector<Found> found = resolve(folder);
  if (is_first || found.size() != 1 || !found[0].entry.is_directory()) return choices;
  for (const std::string& name : sorted_names(found[0].entry)) {
    if (!name.starts_with(word.substr(folder.size()))) continue;
    choices.push_back(folder + name +
                      (found[0].entry.child(name).value().is_directory() ? "/" : ""));
  }
  return choices;
}

void Shell::cat(Words targets) {
  for (const std::string& target : targets) {
    for (const auto& [path, entry] : resolve(target, "cat", "No such file or directory.")) {
      entry.is_directory() ? complain("cat", target, "Is a directory")
                           : fmt::print(out_, "{}\n", entry.text);
    }
  }
}

void Shell::cd(Words targets) {
  const std::string target = targets.empty() ? "/" : targets[0];
  for (const auto& [path, entry] : resolve(target, "cd", "no such directory.")) {
    entry.is_directory() ? void(directory_ = path) : complain("cd", target, "not a directory.");
  }
}

void Shell::find(Words targets) {
  for (const std::string& target : targets.empty() ? here : targets) {
    for (const Found& found : resolve(target, "find", "no such file or directory."))
      print_paths(target, found.entry);
  }
}

void Shell::help(Words names) {
  if (!names.empty() && std::ranges::count(commands(), names[0], &Command::name) == 0)
    complain("help", names[0], "no such command.");
  for (const Command& command : commands()) {
    if (!names.empty() && names[0] != command.name) continue;
    fmt::print(out_, "{:18}{}\n", fmt::format("{} {}", command.name, command.usage),
               command.summary);
  }
}

void Shell::history(Words count) {
  const std::size_t shown =
      count.empty() ? SIZE_MAX : parse_integer<std::size_t>(count[0]).value_or(SIZE_MAX);
  for (std::size_t index = history_.size() - std::min(shown, history_.size());
       index < history_.size(); ++index) {
    fmt::print(out_, "{:5}  {}\n", index + 1, history_[index]);
  }
}

void Shell::ls(Words targets) {
  std::vector<std::string> files;
  std::vector<Found> directories;
  for (const std::string& target : targets.empty() ? here : targets) {
    for (const Found& found : resolve(target, "ls", "no such file or directory.")) {
      found.entry.is_directory() ? directories.push_back(found)
                                 : files.push_back(found.path.back());
    }
  }
  print_columns(files);
  for (const Found& found : directories) {
    const std::vector<std::string> names = sorted_names(found.entry);
    const bool is_first = files.empty() && &found == &directories.front();
    if (!names.empty() && files.size() + directories.size() > 1) {
      fmt::print(out_, "{}{}:\n", is_first ? "" : "\n",
                 found.path.empty() ? "/" : found.path.back());
    }
    print_columns(names);
  }
}

void Shell::pwd(Words /*none*/) { fmt::print(out_, "/{}\n", fmt::join(directory_, "/")); }

void Shell::tree(Words targets) {
  for (const std::string& target : targets) {
    for (const Found& found : resolve(target, "tree", "No such file or directory."))
      print_tree(found.entry, 0);
  }
}

void Shell::print_paths(const std::string& path, const Entry& entry) {
  if (!(out_ << path << '\n') || !entry.is_directory()) return;
  for (const std::string& name : sorted_names(entry))
    print_paths((path == "/" ? "" : path) + '/' + name, entry.child(name).value());
}

void Shell::print_tree(const Entry& entry, std::size_t indent) {
  if (!entry.is_directory()) return fmt::print(out_, "{:{}}{}\n", "", indent, entry.text);
  for (const std::string& name : sorted_names(entry)) {
    fmt::print(out_, "{:{}}{}:\n", "", indent, name);
    if (out_) print_tree(entry.child(name).value(), indent + 2);
  }
}

void Shell::print_columns(const std::vector<std::string>& names) {
  if (names.empty()) return;
  const std::size_t cell = std::ranges::max(names, {}, &std::string::size).size() + 2;
  const std::size_t columns = std::max<std::size_t>(1, width_ / cell);
  const std::size_t rows = (names.size() + columns - 1) / columns;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = row; index < names.size(); index += rows) {
      fmt::print(out_, "{:{}}", names[index], index + rows < names.size() ? cell : 0);
    }
    out_ << '\n';
  }
}

}  // namespace keelson::tools::shell
