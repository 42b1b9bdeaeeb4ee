#include "base/text.h"

#include <fmt/format.h>

namespace keelson {

std::string quote(std::string_view text) {
  constexpr std::size_t shown_max = 300;
  return fmt::format("{:?}{}", text.substr(0, shown_max), text.size() > shown_max ? "..." : "");
}

}  // namespace keelson
