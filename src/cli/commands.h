#pragma once

#include "cli/command.h"

// Each is defined in the file of its name.
namespace keelson::cli {

Command check_config_command();
Command dev_command();
Command dump_log_command();
Command features_command();
Command metadata_quorum_command();
Command start_command();
Command storage_command();

}  // namespace keelson::cli
