#include <iostream>

#include "base/text.h"
#include "cli/commands.h"
#include "net/event_loop.h"
#include "tools/metadata/stored_log.h"
#include "tools/metadata/times.h"
#include "tools/shell/shell.h"
#include "tools/shell/terminal.h"

namespace keelson::cli {
namespace {

Result<tools::Bound> read_bound(const std::optional<std::string>& text) {
  if (!text) return {};
  const auto offset = parse_integer<std::int64_t>(*text);
  if (offset >= 0 && offset < INT64_MAX) return tools::Bound{.before = Offset(*offset + 1)};
  return tools::Bound{.until = TRY(tools::parse_time(*text, net::system_wall_time()))};
}

Result<> shell(const Arguments& arguments) {
  const tools::Bound bound = TRY(read_bound(arguments.get("--at")));
  const tools::Replayed state =
      TRY(tools::read_metadata(storage::system_disk(), arguments.at("--snapshot"), bound));
  tools::shell::Entry root = tools::shell::root_of(state);
  if (!arguments.has("COMMAND")) return tools::shell::read_commands(std::move(root));
  tools::shell::Shell session(std::move(root), std::cout);
  TRY(session.run(arguments.all("COMMAND")));
  return session.verdict();
}

}  // namespace

Command metadata_shell_command() {
  return {
      .name = "metadata-shell",
      .summary = "Look through the metadata in a node's files, with ls, cd, cat, find and tree",
      .example =
          "keelson metadata-shell --snapshot /var/lib/kafka --at 12:00 ls /image/topics/byName",
      .options = {{"--snapshot", 's', "PATH",
                   "A snapshot, a backup, or a node's metadata directory; it may be running", true},
                  {"--at", 0, "OFFSET|TIME",
                   "As it was then; a time is as 2026-03-01T12:00, 12:00 or 10m"},
                  {"COMMAND", 0, "", "One command to run; otherwise they are read from stdin",
                   false, true}},
      .run = shell};
}

}  // namespace keelson::cli
