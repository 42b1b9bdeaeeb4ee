#include "config/pattern.h"

#include <array>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/bytes.h"
#include "base/text.h"

namespace keelson::config {
namespace {

std::string explain(int error) {
  std::array<std::uint8_t, 256> message{};
  const int length = pcre2_get_error_message(error, message.data(), message.size());
  return std::string(text_of(ByteView(message).first(std::max(length, 0))));
}

}  // namespace

Result<Pattern> Pattern::compile(std::string_view text) {
  int error = 0;
  PCRE2_SIZE position = 0;
  pcre2_code* code =
      pcre2_compile(bytes_of(text).data(), text.size(), PCRE2_UTF, &error, &position, nullptr);
  if (code == nullptr) {
    return fail("{} is not a regular expression: {}", quote(text), explain(error));
  }
  Pattern pattern;
  pattern.code_.reset(code, pcre2_code_free);
  return pattern;
}

bool Pattern::matches(std::string_view text) const {
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return pcre2_match(code_.get(), bytes_of(text).data(), text.size(), 0,
                     PCRE2_ANCHORED | PCRE2_ENDANCHORED, match.get(), nullptr) >= 0;
}

int Pattern::groups() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return static_cast<int>(count);
}

Result<std::string> Pattern::replace_all(std::string_view text,
                                         std::string_view replacement) const {
  constexpr std::uint32_t options =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_EXTENDED | PCRE2_SUBSTITUTE_UNSET_EMPTY;
  Bytes result(32 * kibibyte);  // No string on Kafka's wire is longer.
  PCRE2_SIZE length = result.size();
  const int status = pcre2_substitute(code_.get(), bytes_of(text).data(), text.size(), 0, options,
                                      nullptr, nullptr, bytes_of(replacement).data(),
                                      replacement.size(), result.data(), &length);
  if (status < 0) return fail("{}", explain(status));
  return std::string(text_of(result).substr(0, length));
}

}  // namespace keelson::config
