#pragma once

// Each is defined in the file of its name.

#include "cli/command.h"

namespace keelson::cli {

Command acls_command();
Command backup_command();
Command check_config_command();
Command cluster_command();
Command completion_command();
Command configs_command();
Command dev_command();
Command dump_log_command();
Command features_command();
Command history_command();
Command leader_election_command();
Command metadata_quorum_command();
Command metadata_shell_command();
Command reassign_partitions_command();
Command recover_command();
Command start_command();
Command status_command();
Command storage_command();
Command topics_command();

// All of them, under `keelson`.
Command program_command();

}  // namespace keelson::cli
