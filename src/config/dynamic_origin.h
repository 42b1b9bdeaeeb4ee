#pragma once

// How messages name a dynamic setting. Whoever may change one may name any of a provider's secrets
// in it, so no message may show what a variable there stands for.

#include <string>
#include <string_view>

namespace keelson::config {

inline constexpr std::string_view dynamic_origin = "the dynamic settings";
inline constexpr std::string_view dynamic_variable_origin = "a variable in the dynamic settings";

// A fault from a SettingsReader, made fit to show.
std::string without_resolved_value(std::string fault);

}  // namespace keelson::config
