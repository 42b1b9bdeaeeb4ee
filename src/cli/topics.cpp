#include "tools/admin/topics.h"

#include <iostream>

#include "base/text.h"
#include "cli/bootstrap.h"
#include "cli/commands.h"
#include "config/values.h"

namespace keelson::cli {
namespace {

Result<> check_topic_options(const Arguments& arguments) {
  const std::vector<std::string> reports{"--under-replicated-partitions",
                                         "--unavailable-partitions", "--under-min-isr-partitions",
                                         "--at-min-isr-partitions"};
  TRY(arguments.only_with({"--describe"}, reports));
  TRY(arguments.only_with({"--describe"}, {"--topic-id", "--topics-with-overrides"}));
  for (const std::string& report : reports)
    TRY(arguments.at_most_one({report, "--topics-with-overrides"}));
  if (arguments.has("--alter") && arguments.has("--config"))
    return fail("a topic's configs are changed with `keelson configs --alter`");
  TRY(arguments.only_with({"--create"}, {"--config", "--replication-factor", "--if-not-exists"}));
  TRY(arguments.only_with({"--create", "--alter"}, {"--partitions", "--replica-assignment"}));
  TRY(arguments.only_with({"--alter", "--delete", "--describe"}, {"--if-exists"}));
  return arguments.only_with({"--list", "--describe"}, {"--exclude-internal"});
}

Result<tools::TopicSelection> read_selection(const Arguments& arguments) {
  tools::TopicSelection selection{arguments.get("--topic"),
                                  {},
                                  arguments.has("--exclude-internal"),
                                  arguments.has("--if-exists")};
  if (const auto text = arguments.get("--topic-id")) {
    selection.id = Uuid::parse(*text);
    if (!selection.id) return fail("{} is not a topic's id; --describe shows them", quote(*text));
    if (selection.id->is_zero()) selection.id.reset();
  }
  return selection;
}

Result<tools::TopicShape> read_shape(const Arguments& arguments) {
  tools::TopicShape shape;
  shape.partitions = TRY(arguments.integer("--partitions", 1, INT32_MAX));
  shape.replication_factor = TRY(arguments.integer("--replication-factor", 1, INT16_MAX));
  shape.assignment =
      TRY(tools::parse_assignment(arguments.get("--replica-assignment").value_or("")));
  return shape;
}

Result<> create(client::Admin& admin, const Arguments& arguments) {
  for (const char* count : {"--partitions", "--replication-factor"})
    TRY(arguments.at_most_one({"--replica-assignment", count}));
  tools::ConfigChanges configs;
  for (const std::string_view setting : arguments.all("--config")) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos)
      return fail("--config {} must be written as key=value", quote(setting));
    configs[std::string(config::trim(setting.substr(0, equals)))] =
        config::trim(setting.substr(equals + 1));
  }
  return tools::create_topic(admin, arguments.at("--topic"), TRY(read_shape(arguments)), configs,
                             arguments.has("--if-not-exists"), std::cout);
}

Result<> topics(const Arguments& arguments) {
  const std::string action =
      TRY(arguments.exactly_one({"--list", "--describe", "--create", "--alter", "--delete"}));
  TRY(check_topic_options(arguments));
  const tools::TopicSelection selection = TRY(read_selection(arguments));
  client::Admin admin(TRY(read_bootstrap(arguments)));
  if (action == "--list") return tools::list_topics(admin, selection, std::cout);
  if (action == "--describe") {
    tools::TopicReport report{
        arguments.has("--under-replicated-partitions"), arguments.has("--unavailable-partitions"),
        arguments.has("--under-min-isr-partitions"), arguments.has("--at-min-isr-partitions"),
        arguments.has("--topics-with-overrides")};
    report.page_size = TRY(arguments.integer("--partition-size-limit-per-response", 1, INT32_MAX))
                           .value_or(report.page_size);
    return tools::describe_topics(admin, selection, report, std::cout);
  }
  TRY(arguments.needed("--topic", action));
  if (action == "--create") return create(admin, arguments);
  if (action == "--delete") return tools::delete_topics(admin, selection);
  TRY(arguments.needed("--partitions", action));
  return tools::grow_topics(admin, selection, TRY(read_shape(arguments)));
}

}  // namespace

Command topics_command() {
  return {
      .name = "topics",
      .summary = "List, describe, create, grow and delete topics",
      .example =
          "keelson topics --bootstrap-server localhost:9092 --create --topic orders --partitions 6",
      .options = bootstrap_options(
          {{"--list", 0, "", "Print their names"},
           {"--describe", 0, "", "Print their partitions"},
           {"--create", 0, "", "Create one"},
           {"--alter", 0, "", "Add partitions"},
           {"--delete", 0, "", "Delete them"},
           {"--topic", 0, "NAME", "Except with --create, a regular expression"},
           {"--topic-id", 0, "ID", "The one to describe"},
           {"--partitions", 0, "N", "How many there are to be"},
           {"--replication-factor", 0, "N", "How many replicas each is to have"},
           {"--replica-assignment", 0, "LIST", "The brokers of each partition, as 1:2,2:3"},
           {"--config", 0, "KEY=VALUE", "For a new topic; may be repeated", false, true},
           {"--if-exists", 0, "", "It is no fault if there is none"},
           {"--if-not-exists", 0, "", "It is no fault if there is one"},
           {"--exclude-internal", 0, "", "Leave out Kafka's own topics"},
           {"--under-replicated-partitions", 0, "", "Only those with a replica out of sync"},
           {"--unavailable-partitions", 0, "", "Only those without a leader"},
           {"--under-min-isr-partitions", 0, "", "Only those below min.insync.replicas"},
           {"--at-min-isr-partitions", 0, "", "Only those at min.insync.replicas"},
           {"--topics-with-overrides", 0, "", "Only topics with configs, and no partitions"},
           {"--partition-size-limit-per-response", 0, "N", "How many to ask for at a time"}}),
      .run = topics};
}

}  // namespace keelson::cli
