#pragma once

// A command as plain data, which keeps CLI11 out of every file but parser.cpp.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace keelson::cli {

struct Option {
  std::string name;   // `--config`, or `FILE` for a positional argument.
  char letter = 0;    // The short form, if there is one.
  std::string value;  // How the help names the value. Empty for a flag.
  std::string help;
  bool required = false;
  bool repeatable = false;
};

// What was given for the options of a command and of the commands above it, by their names.
class Arguments {
 public:
  void add(const std::string& name, std::vector<std::string> values);

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  // For a required option.
  [[nodiscard]] std::string at(std::string_view name) const { return get(name).value(); }
  // The items of a value that is a list with commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  [[nodiscard]] Result<std::optional<int>> integer(std::string_view name, int low, int high) const;

  // Which of these rival options was given. Empty if none was.
  [[nodiscard]] Result<std::string> at_most_one(const std::vector<std::string>& names) const;
  [[nodiscard]] Result<std::string> exactly_one(const std::vector<std::string>& names) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// Has either `run` or subcommands.
struct Command {
  std::string name;
  std::string summary;
  std::string example;  // A command with subcommands shows theirs.
  std::vector<Option> options;
  Result<> (*run)(const Arguments&) = nullptr;
  std::vector<Command> subcommands;
};

}  // namespace keelson::cli
