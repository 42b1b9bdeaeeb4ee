#pragma once

#include <string_view>

#include "config/properties.h"
#include "config/report.h"

namespace keelson::config {

// Whether the key has the shape of a setting's name. If not, it may be a line of a password or a
// private key that has lost the backslash before it, and must not be shown.
bool is_fit_to_show(std::string_view key);

// Warns of keys that no release of Kafka knows, and of lines that Kafka would not read as we do.
void warn_of_odd_keys(const Properties& properties, Report& report);

}  // namespace keelson::config
