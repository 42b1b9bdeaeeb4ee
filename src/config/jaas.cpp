#include "config/jaas.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_split.h>

#include "base/text.h"
#include "config/small_file.h"
#include "config/values.h"

namespace keelson::config {
namespace {

constexpr std::array<std::string_view, 4> control_flags{"required", "requisite", "sufficient",
                                                        "optional"};

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) { skip(rest_, "\xEF\xBB\xBF"); }

  bool at_end() {
    skip_blanks_and_comments();
    return rest_.empty();
  }

  bool take(std::string_view mark) {
    skip_blanks_and_comments();
    return skip(rest_, mark);
  }

  Result<std::string> word(std::string_view meaning) {
    skip_blanks_and_comments();
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return quoted();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n\f=;{}\"'"));
    if (word.empty()) return fail("{} is missing", meaning);
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  Result<LoginModule> module() {
    LoginModule module{TRY(word("the class of a login module"))};
    if (std::ranges::count(control_flags, to_lower(word("").value_or(""))) == 0) {
      return fail("the class of a login module must be followed by the word required");
    }
    while (!take(";")) {
      const std::string name = TRY(word("the ; after a module's last option"));
      if (!take("="))
        return fail(R"(an option is not name="value", or the ; before it is missing)");
      module.options[name] = TRY(word("the value of an option"));
    }
    return module;
  }

  [[nodiscard]] std::ptrdiff_t line() const {
    return 1 + std::ranges::count(text_.substr(0, text_.size() - rest_.size()), '\n');
  }

 private:
  void skip_past(std::string_view mark) {
    rest_.remove_prefix(std::min(rest_.find(mark), rest_.size()));
    skip(rest_, mark);
  }

  void skip_blanks_and_comments() {
    while (!rest_.empty()) {
      if (static_cast<unsigned char>(rest_.front()) <= ' ') {
        rest_.remove_prefix(1);
      } else if (skip(rest_, "//") || skip(rest_, "#")) {
        skip_past("\n");
      } else if (skip(rest_, "/*")) {
        skip_past("*/");
      } else {
        return;
      }
    }
  }

  char next() {
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  // With the escapes of java.io.StreamTokenizer.
  Result<std::string> quoted() {
    const char mark = next();
    std::string value;
    while (!rest_.empty() && rest_.front() != '\n') {
      const char character = next();
      if (character == mark) return value;
      value += character == '\\' && !rest_.empty() ? escaped() : character;
    }
    return fail("a quotation mark is not closed on its line");
  }

  char escaped() {
    const auto at_octal = [&] {
      return !rest_.empty() && rest_.front() >= '0' && rest_.front() < '8';
    };
    if (at_octal()) {
      int code = 0;
      for (int digits = 0; digits < 3 && code < 040 && at_octal(); ++digits) {
        code = (8 * code) + (next() - '0');
      }
      return static_cast<char>(code);
    }
    const char letter = next();
    const std::size_t control = std::string_view("abfnrtv").find(letter);
    return control == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[control];
  }

  std::string_view text_;
  std::string_view rest_;
};

// False if a variable has no value.
bool expand(std::string& value, const Options& system_properties) {
  for (std::size_t start = 0; (start = value.find("${", start)) != std::string::npos;) {
    const std::size_t end = value.find('}', start);
    if (end == std::string::npos) break;
    const auto found = system_properties.find(value.substr(start + 2, end - start - 2));
    if (found == system_properties.end()) return false;
    value.replace(start, end + 1 - start, found->second);
    start += found->second.size();
  }
  return true;
}

Result<> read_section(Parser& parser, std::string_view path, const Options& system_properties,
                      JaasFile& file) {
  const std::string name = TRY(parser.word("the name of a section"));
  if (!parser.take("{")) return fail("a section must start as in KafkaServer {{");
  if (file.sections.contains(name)) return fail("this section comes twice; keep one");
  Result<LoginModules>& modules = file.sections[name];
  while (!parser.take("}")) {
    LoginModule module = TRY(parser.module());
    for (auto& [option, value] : module.options) {
      if (!modules || expand(value, system_properties)) continue;
      modules = fail("{}:{}: a ${{name}} in this module has no -Dname=value in KAFKA_OPTS", path,
                     parser.line());
    }
    if (modules) modules->push_back(std::move(module));
  }
  parser.take(";");
  return {};
}

Options system_properties_in(std::string_view jvm_options) {
  Options properties;
  const std::vector<std::string> words =
      absl::StrSplit(std::string(jvm_options), absl::ByAnyChar(" \t\r\n"));
  for (std::string_view word : words) {
    const bool is_property = skip(word, "-D");
    const std::size_t equals = word.find('=');
    if (is_property && equals != std::string_view::npos) {
      properties[std::string(word.substr(0, equals))] = word.substr(equals + 1);
    }
  }
  return properties;
}

}  // namespace

Result<LoginModule> parse_login_module(std::string_view text) {
  Parser parser(text);
  LoginModule module = TRY(parser.module());
  if (!parser.at_end()) return fail("something follows the ; that ends the login module");
  return module;
}

Result<JaasFile> parse_jaas_file(std::string_view text, std::string_view path,
                                 const Options& system_properties) {
  Parser parser(text);
  JaasFile file;
  while (!parser.at_end()) {
    const Result<> read = read_section(parser, path, system_properties, file);
    if (!read) return fail("{}:{}: {}", path, parser.line(), read.error().message);
  }
  return file;
}

Result<JaasFile> load_jaas_file(std::string_view jvm_options) {
  const Options properties = system_properties_in(jvm_options);
  const auto named = properties.find("java.security.auth.login.config");
  if (named == properties.end()) return JaasFile();
  std::string_view path = named->second;
  skip(path, "=");  // To Java, a second one means "only this file".
  skip(path, "file:");

  const auto text = read_small_file(std::string(path));
  if (!text) return fail("$KAFKA_OPTS: {}", text.error().message);
  return parse_jaas_file(*text, path, properties);
}

}  // namespace keelson::config
