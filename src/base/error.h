#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <tl/expected.hpp>

namespace keelson {

// A failure to show to a person: one line that names the cause and, where there is one, the remedy.
struct Error {
  std::string message;
  bool is_damage = false;  // Stored bytes are not what was written, so a sound copy would cure it.
};

template <class T = void, class E = Error>
using Result = tl::expected<T, E>;

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
[[nodiscard]] tl::unexpected<Error> damage(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...), true});
}

namespace detail {
template <class T, class E>
T take_value([[maybe_unused]] Result<T, E> result) {
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}
}  // namespace detail

}  // namespace keelson

// The value of a Result, or else a return of its error from the enclosing function.
#define TRY(...)                                                 \
  __extension__({                                                \
    auto tried = (__VA_ARGS__);                                  \
    if (!tried) return tl::unexpected(std::move(tried).error()); \
    ::keelson::detail::take_value(std::move(tried));             \
  })
