#include "config/principal_rules.h"

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "config/values.h"

namespace keelson::config {
namespace {

// Up to the next slash that is not escaped.
Result<std::string_view> take_part(std::string_view& rest) {
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != '/') end += rest[end] == '\\' ? 2 : 1;
  if (end >= rest.size()) return fail("a rule lacks a slash; write RULE:pattern/replacement/");
  const std::string_view part = rest.substr(0, end);
  rest.remove_prefix(end + 1);
  return part;
}

// Java reads as many digits as still name a group, and Kafka takes any other `$1` for text.
std::optional<int> take_group(std::string_view& rest, int groups) {
  std::optional<int> group;
  for (; !rest.empty() && absl::ascii_isdigit(rest.front()); rest.remove_prefix(1)) {
    const int longer = (10 * group.value_or(0)) + (rest.front() - '0');
    if (longer > groups) break;
    group = longer;
  }
  return group;
}

std::string from_java_replacement(std::string_view rest, int groups) {
  std::string replacement;
  while (!rest.empty()) {
    const bool is_escaped = skip(rest, "\\");
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == '$' && !is_escaped) {
      const std::size_t name_end = rest.starts_with('{') ? rest.find('}') : std::string_view::npos;
      if (name_end != std::string_view::npos) {
        replacement += fmt::format("${}", rest.substr(0, name_end + 1));
        rest.remove_prefix(name_end + 1);
        continue;
      }
      if (const auto group = take_group(rest, groups)) {
        replacement += fmt::format("${{{}}}", *group);
        continue;
      }
    }
    if (absl::ascii_ispunct(next)) replacement += '\\';
    replacement += next;
  }
  return replacement;
}

// Beyond ASCII too.
Result<std::string> in_case(char letter_case, std::string_view name) {
  static const Pattern everything = Pattern::compile("(?s).+").value();
  return everything.replace_all(name, fmt::format("\\{}$0", letter_case));
}

}  // namespace

Result<PrincipalRules::Rule> PrincipalRules::take_rule(std::string_view& rest) {
  if (skip(rest, "DEFAULT")) return Rule();
  if (!skip(rest, "RULE:")) {
    return fail("{} is no rule; write DEFAULT or RULE:pattern/replacement/", quote(rest));
  }
  Rule rule{TRY(Pattern::compile(TRY(take_part(rest))))};
  rule.replacement = from_java_replacement(TRY(take_part(rest)), rule.pattern->groups());
  if (skip(rest, "L")) {
    rule.letter_case = 'L';
  } else if (skip(rest, "U")) {
    rule.letter_case = 'U';
  }
  return rule;
}

Result<PrincipalRules> PrincipalRules::parse(std::string_view text) {
  PrincipalRules parsed;
  parsed.rules_.clear();
  bool after_comma = true;
  while (!(text = trim(text)).empty() && !text.starts_with('#')) {
    if (skip(text, ",")) {
      after_comma = true;
    } else if (std::exchange(after_comma, false)) {
      parsed.rules_.push_back(TRY(take_rule(text)));
    } else {
      return fail("{} follows a rule; only L, U or a comma may", quote(text));
    }
  }
  return parsed;
}

Result<std::string> PrincipalRules::name_of(std::string_view subject) const {
  for (const Rule& rule : rules_) {
    if (!rule.pattern) return std::string(subject);
    if (!rule.pattern->matches(subject)) continue;
    const std::string name = TRY(rule.pattern->replace_all(subject, rule.replacement));
    return rule.letter_case == 0 ? name : in_case(rule.letter_case, name);
  }
  return fail("no rule matches it");
}

}  // namespace keelson::config
