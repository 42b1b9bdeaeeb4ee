#pragma once

#include <string_view>

namespace keelson {

// How Keelson names itself in ApiVersions, which is how its peers tell it from a JVM.
inline constexpr std::string_view software_name = "keelson";
std::string_view software_version();

// The release whose wire protocol and files we match.
inline constexpr std::string_view kafka_release = "4.4.0";

}  // namespace keelson
