#pragma once

#include <string_view>

#include "base/error.h"

namespace keelson::config {

// Checks the syntax of a regular expression that brokers will give to java.util.regex. No library
// for C++ takes the same dialect. The names of properties and groups are not looked up.
Result<> check_java_pattern(std::string_view pattern);

}  // namespace keelson::config
