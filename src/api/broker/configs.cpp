#include <algorithm>
#include <set>

#include "api/broker/forwarding.h"
#include "api/broker/handlers.h"
#include "api/own_settings.h"
#include "controller/config_resources.h"
#include "controller/loggers.h"

namespace keelson::api {
namespace {

using metadata::ConfigResourceType;

// `settled` answers for resources that have been taken out of the request.
template <class Request, class Outcome = typename Request::Response::Outcome>
void alter(BrokerExchange exchange, Request request, std::vector<Outcome> settled = {}) {
  // A controller writes down unchecked what a broker forwards, since checking is the broker's job.
  const auto is_judged = [](const auto& resource) { return is_for_nodes(resource); };
  std::ranges::move(take_refused_settings(exchange.image(), exchange.context().config,
                                          exchange.caller, request, is_judged),
                    std::back_inserter(settled));
  if (request.resources.empty())
    return exchange.respond(typename Request::Response{.responses = std::move(settled)});
  forward_and(std::move(exchange), std::move(request),
              [settled = std::move(settled)](auto& response) {
                response.responses.insert(response.responses.end(), settled.begin(), settled.end());
              });
}

std::vector<std::string> names_of(const metadata::Image& image, ConfigResourceType type) {
  std::vector<std::string> names;
  if (type == ConfigResourceType::topic) {
    for (const auto& [id, topic] : image.topics) names.push_back(topic.name);
  } else if (type == ConfigResourceType::broker || type == ConfigResourceType::broker_logger) {
    for (const auto& [id, broker] : image.brokers) {
      if (!broker.fenced) names.push_back(fmt::to_string(id.value));
    }
  } else {
    for (const auto& [resource, values] : image.configs) {
      if (resource.type == type) names.push_back(resource.name);
    }
  }
  return names;
}

}  // namespace

void serve(BrokerExchange exchange, AlterConfigsRequest request) {
  alter(std::move(exchange), std::move(request));
}

void serve(BrokerExchange exchange, IncrementalAlterConfigsRequest request) {
  auto loggers = controller::alter_loggers(exchange.context().self(), exchange.caller,
                                           exchange.access(), request);
  alter(std::move(exchange), std::move(request), std::move(loggers));
}

void serve(BrokerExchange exchange, DescribeConfigsRequest request) {
  broker::Broker& broker = exchange.broker;
  broker.forwarder().catch_up_briefly(
      [exchange = std::move(exchange), request = std::move(request)]() mutable {
        exchange.respond(controller::describe(exchange.image(), exchange.context().config,
                                              exchange.caller, std::move(request)));
      });
}

void serve(BrokerExchange exchange, ListConfigResourcesRequest request) {
  using enum ConfigResourceType;
  ListConfigResourcesResponse response{
      .error_code = exchange.check(security::AclOperation::describe_configs, security::cluster)};
  if (response.error_code != ErrorCode::none) return exchange.respond(response);
  std::set<ConfigResourceType> types;
  for (const std::int8_t code : request.resource_types) {
    const auto type = controller::read_resource_type(code);
    if (!type)
      return exchange.respond(ListConfigResourcesResponse{.error_code = type.error().code});
    types.insert(*type);
  }
  if (exchange.version() == 0) types = {client_metrics};
  if (types.empty()) types = {topic, broker, broker_logger, client_metrics, group};
  for (const ConfigResourceType type : types) {
    for (std::string& name : names_of(exchange.image(), type)) {
      response.config_resources.push_back({std::move(name), static_cast<std::int8_t>(type)});
    }
  }
  exchange.respond(response);
}

}  // namespace keelson::api
