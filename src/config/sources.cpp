#include "config/sources.h"

#include <unistd.h>

#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "config/pattern.h"
#include "config/providers.h"
#include "config/values.h"

namespace keelson::config {
namespace {

// Those for Kafka's scripts, its JVM and its logging, and those that Kubernetes sets for every
// service whose name starts with "kafka".
bool is_no_setting(std::string_view assignment) {
  static const Pattern others =
      Pattern::compile(
          R"((?sx) KAFKA_ (VERSION | HOME | DEBUG | (\w+_)?OPTS | (TOOLS_)?LOG4J_\w+ | JMX_\w+
                           | (\w+_)? (SERVICE_HOST | SERVICE_PORT\w* | PORT_\d+_(TCP|UDP|SCTP)\w*)) = .*
                 | KAFKA_ (\w+_)? PORT = (tcp|udp|sctp):// .*)")
          .value();
  return others.matches(assignment);
}

// Kafka's image writes the value into a properties file, so its escapes count. It would break on
// several lines, such as those of a certificate.
std::string as_the_image_reads(std::string_view value) {
  const auto read = Properties::parse(fmt::format("key={}", value), "");
  return std::string(read && read->entries().size() == 1 ? read->get("key").value() : value);
}

void lay_over(Properties& properties, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  std::string_view name = assignment.substr(0, equals);
  const std::string origin = fmt::format("${}", name);
  if (equals == std::string_view::npos || !skip(name, "KAFKA_") || is_no_setting(assignment))
    return;
  properties.set(absl::StrReplaceAll(to_lower(name), {{"___", "-"}, {"__", "_"}, {"_", "."}}),
                 as_the_image_reads(assignment.substr(equals + 1)), origin);
}

}  // namespace

std::vector<std::string> process_environment() {
  std::vector<std::string> assignments;
  for (char** next = environ; *next != nullptr; ++next) assignments.emplace_back(*next);
  return assignments;
}

Result<Properties> gather(const Sources& sources) {
  Properties properties = sources.file ? TRY(Properties::load(*sources.file)) : Properties();
  for (const std::string& assignment : sources.environment) lay_over(properties, assignment);
  for (const std::string& assignment : sources.overrides) TRY(properties.set_override(assignment));
  resolve_variables(properties);
  return properties;
}

}  // namespace keelson::config
