#include "tools/dump_log.h"

#include <iostream>

#include "cli/commands.h"

namespace keelson::cli {
namespace {

using tools::DumpOptions;

Result<> dump(const Arguments& arguments) {
  DumpOptions options{.depth = DumpOptions::Depth::batches,
                      .record_metadata = !arguments.has("--skip-record-metadata")};
  if (arguments.has("--deep-iteration")) options.depth = DumpOptions::Depth::records;
  if (arguments.has("--print-data-log")) options.depth = DumpOptions::Depth::text;
  if (arguments.has("--cluster-metadata-decoder")) options.depth = DumpOptions::Depth::metadata;
  if (arguments.has("--verify-index-only"))
    options.index_output = DumpOptions::IndexOutput::nothing;
  if (arguments.has("--index-sanity-check"))
    options.index_output = DumpOptions::IndexOutput::verdict;
  options.bytes_max = TRY(arguments.large_integer("--max-bytes", 0)).value_or(INT64_MAX);
  const std::vector<std::string> files = arguments.list("--files");
  if (files.empty()) return fail("--files is empty; name a .log or a .checkpoint file");
  for (const std::string& file : files)
    TRY(tools::dump_log(storage::system_disk(), file, options, std::cout));
  return {};
}

}  // namespace

Command dump_log_command() {
  return {
      .name = "dump-log",
      .summary = "Print segments, indexes and snapshots",
      .example = "keelson dump-log --cluster-metadata-decoder --files 00000000000000000000.log",
      .options = {{"--files", 0, "LIST", "The files, with commas between", true},
                  {"--cluster-metadata-decoder", 0, "", "Print each record, as metadata"},
                  {"--print-data-log", 0, "", "Print each record, as text"},
                  {"--deep-iteration", 0, "", "Print each record's offset, time and sizes"},
                  {"--skip-record-metadata", 0, "", "Leave out records' offsets, times and sizes"},
                  {"--max-bytes", 0, "N", "Read no more of each segment"},
                  {"--max-message-size", 0, "N", "Has no effect"},
                  {"--verify-index-only", 0, "", "Check an index, and do not print it"},
                  {"--index-sanity-check", 0, "", "The same, and say if it passes"}},
      .run = dump};
}

}  // namespace keelson::cli
