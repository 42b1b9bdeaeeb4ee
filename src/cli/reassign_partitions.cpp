#include <iostream>

#include "base/text.h"
#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "tools/admin/reassignments.h"

namespace keelson::cli {
namespace {

Result<> generate(client::Admin& admin, const Arguments& arguments) {
  TRY(arguments.needed("--broker-list", "--generate"));
  std::set<NodeId> brokers;
  for (const std::string& item : arguments.list("--broker-list")) {
    const auto id = parse_integer<std::int32_t>(item);
    if (!id || !brokers.emplace(*id).second)
      return fail("--broker-list: {} is not a broker's id, or is there twice", quote(item));
  }
  const auto topics = TRY(
      tools::read_topic_names(TRY(arguments.needed("--topics-to-move-json-file", "--generate"))));
  return tools::propose_reassignment(admin, topics, brokers, !arguments.has("--disable-rack-aware"),
                                     std::cout);
}

Result<tools::ReassignOptions> read_options(const Arguments& arguments) {
  tools::ReassignOptions options{arguments.has("--additional"),
                                 !arguments.has("--disallow-replication-factor-change"),
                                 arguments.has("--preserve-throttles")};
  options.throttle = TRY(arguments.large_integer("--throttle", -1));
  options.directory_throttle =
      TRY(arguments.large_integer("--replica-alter-log-dirs-throttle", -1));
  for (auto* rate : {&options.throttle, &options.directory_throttle}) {
    if (*rate == -1) rate->reset();
  }
  if (const auto millis = TRY(arguments.integer("--timeout", 0, INT32_MAX)))
    options.directory_patience = Milliseconds(*millis);
  return options;
}

Result<> reassign(const Arguments& arguments) {
  const std::string action =
      TRY(arguments.exactly_one({"--generate", "--execute", "--verify", "--cancel", "--list"}));
  TRY(arguments.only_with({"--generate"},
                          {"--topics-to-move-json-file", "--broker-list", "--disable-rack-aware"}));
  TRY(arguments.only_with({"--execute"},
                          {"--additional", "--throttle", "--replica-alter-log-dirs-throttle",
                           "--disallow-replication-factor-change"}));
  TRY(arguments.only_with({"--verify", "--cancel"}, {"--preserve-throttles"}));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  if (action == "--list") return tools::list_reassignments(admin, std::cout);
  if (action == "--generate") return generate(admin, arguments);

  const tools::Placements targets =
      TRY(tools::read_placements(TRY(arguments.needed("--reassignment-json-file", action))));
  const auto run = action == "--execute"  ? tools::start_reassignment
                   : action == "--verify" ? tools::verify_reassignment
                                          : tools::cancel_reassignment;
  return run(admin, targets, TRY(read_options(arguments)), std::cout);
}

}  // namespace

Command reassign_partitions_command() {
  return {
      .name = "reassign-partitions",
      .summary = "Move partitions between brokers, or between a broker's directories",
      .example =
          "keelson reassign-partitions --bootstrap-server localhost:9092 --execute "
          "--reassignment-json-file moves.json",
      .options = bootstrap_options(
          {{"--generate", 0, "", "Propose a placement"},
           {"--execute", 0, "", "Start the moves"},
           {"--verify", 0, "", "Say how they stand and, once they are over, clear the throttles"},
           {"--cancel", 0, "", "Undo those that are under way"},
           {"--list", 0, "", "List those that are under way"},
           {"--reassignment-json-file", 0, "FILE", "The placement, as --generate prints it"},
           {"--topics-to-move-json-file", 0, "FILE", R"(As {"topics": [{"topic": "orders"}]})"},
           {"--broker-list", 0, "LIST", "The brokers to place them on"},
           {"--disable-rack-aware", 0, "", "Ignore the brokers' racks"},
           {"--additional", 0, "", "Even if other moves are under way"},
           {"--disallow-replication-factor-change", 0, "",
            "Refuse a move that changes the number of replicas"},
           {"--throttle", 0, "BYTES", "A second, between brokers"},
           {"--replica-alter-log-dirs-throttle", 0, "BYTES", "A second, between directories"},
           {"--preserve-throttles", 0, "", "Leave the throttles as they are"},
           {"--timeout", 0, "MS", "How long a move between directories may take to start"}}),
      .run = reassign};
}

}  // namespace keelson::cli
