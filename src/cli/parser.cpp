#include "cli/parser.h"

#include <algorithm>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"
#include "base/version.h"

namespace keelson::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  const std::string names =
      option.letter == 0 ? option.name : fmt::format("-{},{}", option.letter, option.name);
  if (option.value.empty() && option.name.starts_with('-')) {
    app.add_flag(names)->description(option.help)->disable_flag_override();
    return;
  }
  const bool takes_the_rest = option.repeatable && !option.name.starts_with('-');
  app.add_option(names)
      ->expected(1, takes_the_rest ? CLI::detail::expected_max_vector_size : 1)
      ->allow_extra_args(takes_the_rest)
      ->description(option.help)
      ->type_name(option.value)
      ->required(option.required)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::string examples_of(const Command& command) {
  std::string lines = command.example.empty() ? "" : fmt::format("\n  {}", command.example);
  for (const Command& subcommand : command.subcommands) {
    if (command.example.empty()) lines += examples_of(subcommand);
  }
  return lines;
}

void declare(CLI::App& app, const Command& command) {
  app.footer("For example:" + examples_of(command));
  // Each of Kafka's scripts takes it.
  app.set_version_flag("--version",
                       fmt::format("{} {} (compatible with Apache Kafka {})", software_name,
                                   software_version(), kafka_release),
                       "Print the version and exit");
  app.allow_extras();  // So that we can name a stray word in our own way.
  app.require_subcommand(0, 1);
  for (const Option& option : command.options) declare(app, option);
  for (const Command& subcommand : command.subcommands) {
    CLI::App& child = *app.add_subcommand(subcommand.name, subcommand.summary);
    declare(*child.group("Commands"), subcommand);
  }
}

// CLI11 takes its words last first, and would read Kafka's `-t=VALUE` as the value `=VALUE`.
std::vector<std::string> for_cli11(const std::vector<std::string>& words) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    if (word.starts_with('-') && word.find('=') == 2) {
      result.insert(result.end(), {word.substr(0, 2), word.substr(3)});
    } else {
      result.push_back(word);
    }
  }
  std::ranges::reverse(result);
  return result;
}

// A command on the way from the program to the one that was chosen.
struct Step {
  const CLI::App* app;
  const Command* command;
};

std::vector<Step> chosen_path(const CLI::App& app, const Command& program) {
  std::vector<Step> path{{&app, &program}};
  while (!path.back().app->get_subcommands().empty()) {
    const CLI::App* next = path.back().app->get_subcommands().front();
    const auto& choices = path.back().command->subcommands;
    path.push_back({next, &*std::ranges::find(choices, next->get_name(), &Command::name)});
  }
  return path;
}

std::string spelled(std::span<const Step> path) {
  std::string text;
  for (const Step& step : path) text += (text.empty() ? "" : " ") + step.command->name;
  return text;
}

// A misspelled option also leaves a required one missing, so strays are reported first.
Result<> check_no_strays(std::span<const Step> path) {
  for (const Step& step : path) {
    const std::vector<std::string> strays = step.app->remaining();
    if (strays.empty()) continue;
    if (strays[0].starts_with('-')) return fail("{} is not an option here", quote(strays[0]));
    if (!step.command->run) return fail("{} is not a command", quote(strays[0]));
    return fail("the argument {} is one too many", quote(strays[0]));
  }
  return {};
}

Result<Arguments> collect(std::span<const Step> path, const Result<>& parsed) {
  TRY(check_no_strays(path));
  TRY(parsed);
  Arguments arguments;
  for (const auto& [app, command] : path) {
    for (const CLI::Option* given : app->parse_order())
      arguments.sequence.push_back(given->get_name());
    for (const Option& option : command->options) {
      const std::vector<std::string>& values = app->get_option(option.name)->results();
      if (values.size() > 1 && !option.repeatable) return fail("{} is given twice", option.name);
      if (!values.empty()) arguments.add(option.name, values);
    }
  }
  if (const Command& chosen = *path.back().command; !chosen.run) {
    std::vector<std::string_view> names;
    for (const Command& choice : chosen.subcommands) names.emplace_back(choice.name);
    return fail("name a command: {}", fmt::join(names, ", "));
  }
  return arguments;
}

}  // namespace

Result<int> dispatch(const Command& program, const std::vector<std::string>& words,
                     std::ostream& help) {
  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(38);
  app.get_formatter()->label("REQUIRED", "(required)");
  declare(app, program);

  Result<> parsed;
  try {
    app.parse(for_cli11(words));
  } catch (const CLI::CallForVersion& version) {
    help << version.what() << '\n';
    return 0;
  } catch (const CLI::CallForHelp&) {
    const std::vector<Step> path = chosen_path(app, program);
    help << path.back().app->help(spelled(std::span(path).first(path.size() - 1)));
    return 0;
  } catch (const CLI::ParseError& error) {
    parsed = fail("{}", error.what());
  }

  const std::vector<Step> path = chosen_path(app, program);
  const Result<Arguments> arguments = collect(path, parsed);
  if (!arguments) return fail("{}; see `{} --help`", arguments.error().message, spelled(path));
  return path.back().command->run(*arguments);
}

}  // namespace keelson::cli
