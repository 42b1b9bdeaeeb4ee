#pragma once

// A command as plain data, which keeps CLI11 out of every file but parser.cpp.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace keelson::cli {

struct Option {
  std::string name;   // `--config`, or `FILE` for a positional argument.
  char letter = 0;    // The short form, if there is one.
  std::string value;  // How the help names the value. Empty for a flag.
  std::string help;
  bool required = false;
  bool repeatable = false;  // A positional argument then takes all the words that are left.
};

// What was given for the options of a command and of the commands above it, by their names.
class Arguments {
 public:
  void add(const std::string& name, std::vector<std::string> values);

  // The names of the options, once for each time that one was given, in that order.
  std::vector<std::string> sequence;

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  // For a required option.
  [[nodiscard]] std::string at(std::string_view name) const { return get(name).value(); }
  // The items of a value that is a list with commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  [[nodiscard]] Result<std::optional<int>> integer(std::string_view name, int low, int high) const;
  [[nodiscard]] Result<std::optional<std::int64_t>> large_integer(
      std::string_view name, std::int64_t low, std::int64_t high = INT64_MAX) const;
  [[nodiscard]] Result<std::optional<NodeId>> node_id(std::string_view name) const;

  // Which of these rival options was given. Empty if none was.
  [[nodiscard]] Result<std::string> at_most_one(const std::vector<std::string>& names) const;
  [[nodiscard]] Result<std::string> exactly_one(const std::vector<std::string>& names) const;
  // Fails if any of `names` was given without one of `actions`.
  [[nodiscard]] Result<> only_with(const std::vector<std::string>& actions,
                                   const std::vector<std::string>& names) const;
  // For an option that only some actions require.
  [[nodiscard]] Result<std::string> needed(std::string_view name, std::string_view action) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// What a command does. One with more to say than "it worked" gives its own exit status.
class Action {
 public:
  Action() = default;
  Action(Result<> (*run)(const Arguments&))
      : run_([run](const Arguments& given) { return run(given).map([] { return 0; }); }) {}
  Action(Result<int> (*run)(const Arguments&)) : run_(run) {}

  explicit operator bool() const { return run_ != nullptr; }
  Result<int> operator()(const Arguments& given) const { return run_(given); }

 private:
  std::function<Result<int>(const Arguments&)> run_;
};

// Has either `run` or subcommands.
struct Command {
  std::string name;
  std::string summary;
  std::string example;  // Without one, a command shows those of its subcommands.
  std::vector<Option> options;
  Action run;
  std::vector<Command> subcommands;
};

}  // namespace keelson::cli
