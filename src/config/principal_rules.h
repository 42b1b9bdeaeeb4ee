#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/pattern.h"

namespace keelson::config {

// ssl.principal.mapping.rules: from the subject of a certificate to the name of a user (KIP-371).
class PrincipalRules {
 public:
  static Result<PrincipalRules> parse(std::string_view text);

  // By the first rule that matches.
  [[nodiscard]] Result<std::string> name_of(std::string_view subject) const;

 private:
  struct Rule {
    std::optional<Pattern> pattern;  // DEFAULT has none, and keeps the subject.
    std::string replacement;
    char letter_case = 0;  // L or U.
  };

  static Result<Rule> take_rule(std::string_view& rest);

  std::vector<Rule> rules_ = std::vector<Rule>(1);
};

}  // namespace keelson::config
