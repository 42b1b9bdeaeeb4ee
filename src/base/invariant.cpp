#include "base/invariant.h"

#include <cstdio>
#include <cstdlib>

namespace keelson::detail {

void die(const char* condition, std::string_view facts, const char* file, int line) {
  fmt::print(stderr, "{}:{}: invariant `{}` is broken: {}. This is a bug in Keelson.\n", file, line,
             condition, facts);
  std::abort();
}

}  // namespace keelson::detail
