#pragma once

#include "storage/survey.h"

namespace keelson::node {

// Surveys the metadata log, changing nothing, and refuses one that we could not carry on: at a
// feature level that we do not know, or in the middle of a migration from ZooKeeper. Only what a
// start replays counts, which is the newest snapshot and the log after it.
[[nodiscard]] Result<storage::Survey> survey_supported_log(storage::Disk& disk,
                                                           const storage::Path& directory);

}  // namespace keelson::node
