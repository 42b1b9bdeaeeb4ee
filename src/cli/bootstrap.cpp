#include "cli/bootstrap.h"

namespace keelson::cli {

std::vector<Option> bootstrap_options() {
  return {
      {.name = "--bootstrap-controller", .value = "LIST", .help = "Controllers, as host:port,..."},
      {.name = "--bootstrap-server", .value = "LIST", .help = "Brokers, as host:port,..."}};
}

Result<client::Bootstrap> read_bootstrap(const Arguments& arguments) {
  using Kind = client::Bootstrap::Kind;
  const std::string option =
      TRY(arguments.exactly_one({"--bootstrap-controller", "--bootstrap-server"}));
  client::Bootstrap bootstrap{option == "--bootstrap-server" ? Kind::brokers : Kind::controllers};

  for (const std::string& item : arguments.list(option)) {
    // Kafka's clients accept an address that is copied from `listeners`, name and all.
    const std::size_t mark = item.find("://");
    const auto address = Address::parse(mark == std::string::npos ? item : item.substr(mark + 3));
    if (!address) return fail("{}: {}", option, address.error().message);
    bootstrap.addresses.push_back(*address);
  }
  if (bootstrap.addresses.empty()) return fail("{} is empty; give it a host:port", option);
  return bootstrap;
}

}  // namespace keelson::cli
