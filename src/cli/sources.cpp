#include "cli/sources.h"

namespace keelson::cli {

std::vector<Option> source_options(Option file) {
  return {std::move(file),
          {.name = "--env", .help = "Lay KAFKA_* variables over the file, as Kafka's image does"},
          {.name = "--override",
           .value = "KEY=VALUE",
           .help = "A setting that replaces any other; may be repeated",
           .repeatable = true}};
}

Result<config::Sources> read_sources(const Arguments& arguments, std::string_view file) {
  config::Sources sources{.file = arguments.get(file), .overrides = arguments.all("--override")};
  if (arguments.has("--env")) {
    sources.environment = config::process_environment();
  } else if (!sources.file) {
    return fail("{} is required, unless --env gives the settings", file);
  }
  return sources;
}

}  // namespace keelson::cli
