#include "tools/dump_log.h"

#include <iostream>

#include "cli/commands.h"

namespace keelson::cli {
namespace {

Result<> dump(const Arguments& arguments) {
  const tools::DumpOptions options{.records = arguments.has("--cluster-metadata-decoder"),
                                   .record_metadata = !arguments.has("--skip-record-metadata")};
  const std::vector<std::string> files = arguments.list("--files");
  if (files.empty()) return fail("--files is empty; name a .log or a .checkpoint file");
  for (const std::string& file : files) {
    TRY(tools::dump_log(storage::system_disk(), file, options, std::cout));
  }
  return {};
}

}  // namespace

Command dump_log_command() {
  return {
      .name = "dump-log",
      .summary = "Print the metadata log's segments and snapshots",
      .example = "keelson dump-log --cluster-metadata-decoder --files 00000000000000000000.log",
      .options = {{.name = "--files",
                   .value = "LIST",
                   .help = "The .log and .checkpoint files, with commas between",
                   .required = true},
                  {.name = "--cluster-metadata-decoder", .help = "Print each batch's records too"},
                  {.name = "--skip-record-metadata",
                   .help = "Leave out records' offsets, times and sizes"}},
      .run = dump};
}

}  // namespace keelson::cli
