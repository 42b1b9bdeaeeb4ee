#include "tools/admin/cluster.h"

#include <fmt/ostream.h>

#include "client/versions.h"
#include "tools/admin/api_versions.h"
#include "tools/admin/catalog.h"
#include "tools/unregister_controller.h"

namespace keelson::tools {

Result<> list_endpoints(client::Admin& admin, bool with_fenced, std::ostream& out) {
  const std::vector<Catalog::Broker> nodes = TRY(Catalog(admin).nodes(with_fenced));
  std::optional<std::size_t> host_width;
  std::optional<std::size_t> rack_width;
  for (const Catalog::Broker& node : nodes) {
    host_width = std::max(host_width.value_or(0), node.host.size());
    if (node.rack) rack_width = std::max(rack_width.value_or(0), node.rack->size());
  }
  const auto row = [&](const auto& id, std::string_view host, const auto& port,
                       std::string_view rack, std::string_view state, std::string_view type) {
    fmt::print(out, "{:<10} {:{}} {:<10} {:{}} ", id, host, host_width.value_or(100), port, rack,
               rack_width.value_or(10));
    if (!admin.asks_controllers()) fmt::print(out, "{:10} ", state);
    fmt::print(out, "{:15}\n", type);
  };
  row("ID", "HOST", "PORT", "RACK", "STATE", "ENDPOINT_TYPE");
  for (const auto& [id, host, port, rack, is_fenced] : nodes) {
    row(id, host, port, rack.value_or("null"), is_fenced ? "fenced" : "unfenced",
        admin.asks_controllers() ? "controller" : "broker");
  }
  return {};
}

Result<> list_api_versions(client::Admin& admin, std::ostream& out) {
  std::vector<Catalog::Broker> nodes = TRY(Catalog(admin).nodes());
  std::ranges::sort(nodes, {}, &Catalog::Broker::broker_id);
  const ApiVersionsRequest request = client::greeting();
  for (const auto& [id, host, port, rack, is_fenced] : nodes) {
    const auto response = admin.call_node(id, request);
    fmt::print(out, "{}:{} (id: {} rack: {} isFenced: {}) -> {}\n", host, port, id,
               rack.value_or("null"), is_fenced,
               response ? "(\n" + describe_api_versions(*response) + "\n)"
                        : "ERROR: " + response.error().message);
  }
  return {};
}

Result<> unregister_broker(client::Admin& admin, NodeId id, std::ostream& out) {
  TRY(client::check_outcome(TRY(admin.call(UnregisterBrokerRequest{id})), "unregister broker {}",
                            id));
  fmt::print(out, "Broker {} is no longer registered.\n", id);
  return {};
}

Result<> unregister_controller(client::Admin& admin, NodeId id, std::ostream& out) {
  const Unregistration way = TRY(choose_unregistration(admin));
  if (!TRY(drop_registration(admin, id, way)))
    return fail("cannot unregister controller {}: it is not registered", id);
  if (way == Unregistration::deletes) {
    fmt::print(out, "Controller {} is no longer registered.\n", id);
  } else {
    fmt::print(out,
               "Controller {} is no longer listed, and blocks no upgrade. This metadata.version "
               "cannot delete a registration, so a blank one took its place.\n",
               id);
  }
  return {};
}

}  // namespace keelson::tools
