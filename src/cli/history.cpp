#include "tools/history/history.h"

#include <iostream>

#include "cli/commands.h"
#include "net/event_loop.h"
#include "tools/metadata/times.h"

namespace keelson::cli {
namespace {

Result<> history(const Arguments& arguments) {
  TRY(arguments.only_with({"--topic"}, {"--partition"}));
  tools::HistoryOptions options{.topic = arguments.get("--topic"), .json = arguments.has("--json")};
  options.partition = TRY(arguments.integer("--partition", 0, INT32_MAX));
  options.broker = TRY(arguments.node_id("--broker"));
  if (const auto since = arguments.get("--since"))
    options.since = TRY(tools::parse_time(*since, net::system_wall_time()));
  return tools::print_history(storage::system_disk(), arguments.at("--dir"), options, std::cout);
}

}  // namespace

Command history_command() {
  return {.name = "history",
          .summary = "Tell what has happened in a cluster, and why, from any node's metadata log",
          .example = "keelson history --dir /var/lib/kafka --topic orders --partition 3 --since 2h",
          .options = {{"--dir", 0, "DIR", "A node's metadata directory; it may be running", true},
                      {"--topic", 0, "NAME", "Only what concerns this topic"},
                      {"--partition", 0, "N", "And of its partitions only this"},
                      {"--broker", 0, "ID", "Only what concerns this broker"},
                      {"--since", 0, "TIME", "As 2026-03-01T12:00, 12:00 or 10m"},
                      {"--json", 0, "", "A line of JSON for each event"}},
          .run = history};
}

}  // namespace keelson::cli
