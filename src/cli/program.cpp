#include "cli/commands.h"

namespace keelson::cli {

Command program_command() {
  return {.name = "keelson",
          .summary = "Apache Kafka's KRaft control plane as one native program.",
          .example = "keelson dev",
          .subcommands = {dev_command(), start_command(), check_config_command(), storage_command(),
                          status_command(), history_command(), backup_command(), recover_command(),
                          metadata_quorum_command(), metadata_shell_command(), dump_log_command(),
                          features_command(), cluster_command(), topics_command(),
                          configs_command(), acls_command(), reassign_partitions_command(),
                          leader_election_command(), completion_command()}};
}

}  // namespace keelson::cli
