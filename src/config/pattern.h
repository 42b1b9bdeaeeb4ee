#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

struct pcre2_real_code_8;

namespace keelson::config {

// A regular expression that was written for Java. PCRE2 runs it, whose dialect is the nearest.
class Pattern {
 public:
  static Result<Pattern> compile(std::string_view text);

  // The whole of `text`.
  [[nodiscard]] bool matches(std::string_view text) const;
  [[nodiscard]] int groups() const;
  // `replacement` is in PCRE2's extended syntax.
  [[nodiscard]] Result<std::string> replace_all(std::string_view text,
                                                std::string_view replacement) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace keelson::config
