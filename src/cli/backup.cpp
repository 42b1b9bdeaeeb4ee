#include <sys/stat.h>

#include <iostream>

#include <fmt/ostream.h>

#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "tools/metadata/backup_file.h"
#include "tools/metadata/live_log.h"

namespace keelson::cli {
namespace {

Result<> backup(const Arguments& arguments) {
  const storage::Path output = arguments.at("--output");
  std::error_code unseen;
  const auto there = std::filesystem::status(output, unseen);
  if (!output.has_filename() || (exists(there) && !is_regular_file(there)))
    return fail("--output {} is not a file; name one", quote(output.string()));
  ::umask(S_IRWXG | S_IRWXO);  // The metadata holds credentials.

  client::Admin admin(TRY(read_bootstrap(arguments)));
  tools::LiveLog log;
  TRY(log.catch_up(admin));
  const std::string cluster_id = TRY(admin.cluster_id());
  const tools::Replayed& state = log.state();
  const std::uint64_t size = TRY(tools::write_backup(
      storage::system_disk(), std::filesystem::absolute(output), cluster_id, state));
  fmt::print(std::cout, "Wrote {}: cluster {} up to offset {} in epoch {}, {} topics, {} bytes.\n",
             output.string(), quote(cluster_id), state.end.offset - 1, state.end.epoch,
             state.image().topics.size(), size);
  return {};
}

}  // namespace

Command backup_command() {
  return {
      .name = "backup",
      .summary = "Copy the committed metadata of a running quorum into a file",
      .example = "keelson backup --bootstrap-controller localhost:9093 --output metadata.backup",
      .options =
          controller_options({{"--output", 0, "FILE", "Replaced once the copy is whole", true}}),
      .run = backup};
}

}  // namespace keelson::cli
