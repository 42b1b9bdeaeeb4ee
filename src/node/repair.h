#pragma once

#include "config/node_config.h"
#include "storage/survey.h"

namespace keelson::node {

// Surveys the log. If it is damaged, and other controllers can make that good, the damaged files
// are set aside and what remains is surveyed. Otherwise nothing is changed.
[[nodiscard]] Result<storage::Survey> survey_and_repair(storage::Disk& disk,
                                                        const storage::Path& directory,
                                                        const config::NodeConfig& config);

}  // namespace keelson::node
