#include "config/java_pattern.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace keelson::config {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

// Each read_ function starts after its construct's first character, and says if it is well formed.
class Scanner {
 public:
  explicit Scanner(std::string_view pattern) : rest_(pattern) {}

  bool read_pattern() {
    int depth = 0;
    bool repeatable = false;
    while (!rest_.empty()) {
      const char next = take();
      if (next == '*' || next == '+' || next == '?' || next == '{') {
        if (next == '{' ? !read_count() : !repeatable) return false;
        skip_one_of("?+");
        repeatable = false;
        continue;
      }
      if (next == '(' && !read_group_start(depth)) return false;
      if (next == ')' && --depth < 0) return false;
      if (next == '[' && !read_class()) return false;
      if (next == '\\' && !read_escape("AbBGRXzZ123456789")) return false;
      repeatable = next != '(' && next != '|';
    }
    return depth == 0;
  }

 private:
  char take() { return take(1).front(); }
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_all_of(std::string_view set) { return take(rest_.find_first_not_of(set)); }
  bool skip_one_of(std::string_view set) {
    if (rest_.empty() || set.find(rest_.front()) == std::string_view::npos) return false;
    take();
    return true;
  }
  bool skip_name_until(char end) {
    return !take(rest_.find(end)).empty() && skip_one_of({&end, 1});
  }
  bool skip_hex(std::size_t count) {
    const std::string_view taken = take(count);
    return taken.size() == count && taken.find_first_not_of(hex_digits) == std::string_view::npos;
  }

  // A comma would have ended the list item, so there is no {n,m}.
  bool read_count() {
    return parse_integer<std::int32_t>(take_all_of(digits)).has_value() && skip_one_of("}");
  }

  bool read_group_start(int& depth) {
    ++depth;
    if (!skip_one_of("?") || skip_one_of("=!>")) return true;
    if (skip_one_of("<")) return skip_one_of("=!") || read_group_name();
    take_all_of("cdimsuxU");
    if (skip_one_of("-")) take_all_of("cdimsuxU");
    if (skip_one_of(":")) return true;
    --depth;
    return skip_one_of(")");
  }

  bool read_group_name() {
    const std::string_view name = take(rest_.find('>'));
    return skip_one_of(">") && !name.empty() && absl::ascii_isalpha(name.front()) &&
           std::ranges::all_of(name, absl::ascii_isalnum);
  }

  bool read_class() {
    for (int depth = 1, members = 0; !rest_.empty(); ++members) {
      if (members == 0) skip_one_of("^");
      if (rest_.empty()) break;
      const char next = take();
      if (next == '[') {
        ++depth;
        members = -1;
      } else if (next == ']' && members > 0) {
        if (--depth == 0) return true;
      } else if (next == '\\' ? !read_escape("") : !read_range_from(next)) {
        return false;
      }
    }
    return false;
  }

  // Only ranges between plain ASCII characters have their order checked.
  bool read_range_from(char first) {
    if (rest_.size() < 2 || rest_[0] != '-' || rest_[1] == ']' || rest_[1] == '[') return true;
    take();
    const char last = take();
    if (last == '\\') return read_escape("");
    return first <= last || !absl::ascii_isascii(first) || !absl::ascii_isascii(last);
  }

  bool read_escape(std::string_view also_allowed) {
    if (rest_.empty()) return false;
    if (skip_one_of("adDefhHnrsStvVwW") || skip_one_of(also_allowed)) return true;
    switch (const char next = take()) {
      case '0':
        return skip_one_of("01234567");
      case 'c':
        return !take(1).empty();
      case 'k':
        return skip_one_of("<") && read_group_name();
      case 'N':
        return skip_one_of("{") && skip_name_until('}');
      case 'p':
      case 'P':
        return skip_one_of("{") ? skip_name_until('}') : skip_one_of("CLMNPSZ");
      case 'Q':
        take(rest_.find("\\E"));
        take(2);
        return true;
      case 'u':
        return skip_hex(4);
      case 'x':
        return skip_one_of("{") ? !take_all_of(hex_digits).empty() && skip_one_of("}")
                                : skip_hex(2);
      default:
        return !absl::ascii_isalnum(next);
    }
  }

  std::string_view rest_;
};

}  // namespace

Result<> check_java_pattern(std::string_view pattern) {
  if (Scanner(pattern).read_pattern()) return {};
  return fail("{} is not a regular expression that Java accepts", quote(pattern));
}

}  // namespace keelson::config
