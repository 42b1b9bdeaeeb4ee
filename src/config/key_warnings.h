#pragma once

#include <string_view>

#include "config/properties.h"
#include "config/report.h"

namespace keelson::config {

// Whether the key has the shape of a setting's name. If not, it may be a line of a password or a
// private key that has lost the backslash before it, and must not be shown.
bool is_fit_to_show(std::string_view key);

// Warns of keys that are repeated or that no release of Kafka knows, and of lines that Kafka would
// not read as we do.
void warn_of_odd_keys(const Properties& properties, std::string_view quorum_listener,
                      Report& report);
// The same for the file of a --command-config option, which may be a node's too.
void warn_of_odd_client_keys(const Properties& properties, Report& report);

}  // namespace keelson::config
