#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"

namespace keelson {

enum class ErrorCode : std::int16_t {
#define ERROR_CODE(name, number) name = (number),
#include "protocol/error_codes.inc"
#undef ERROR_CODE
};

// As Kafka spells it, such as NOT_CONTROLLER.
std::string to_string(ErrorCode code);

// A failure to send to a client.
struct ApiError {
  ErrorCode code = ErrorCode::none;
  std::string message;
};

template <class T = void>
using ApiResult = Result<T, ApiError>;

template <class... Args>
[[nodiscard]] tl::unexpected<ApiError> fail(ErrorCode code, fmt::format_string<Args...> format,
                                            Args&&... args) {
  return tl::unexpected(ApiError{code, fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace keelson

template <>
struct fmt::formatter<keelson::ErrorCode> : fmt::formatter<std::string> {
  auto format(keelson::ErrorCode code, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(to_string(code), context);
  }
};
