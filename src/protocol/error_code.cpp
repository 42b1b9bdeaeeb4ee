#include "protocol/error_code.h"

#include <absl/strings/ascii.h>

namespace keelson {

std::string to_string(ErrorCode code) {
  switch (code) {
#define ERROR_CODE(name, number) \
  case ErrorCode::name:          \
    return absl::AsciiStrToUpper(#name);
#include "protocol/error_codes.inc"
#undef ERROR_CODE
  }
  return fmt::format("error {}", static_cast<int>(code));
}

}  // namespace keelson
