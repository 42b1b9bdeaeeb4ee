#include "api/alter_configs.h"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "api/handlers.h"
#include "api/own_settings.h"
#include "controller/loggers.h"

namespace keelson::api {
namespace {

// `settled` answers for resources that have been taken out of the request.
template <class Request, class Outcome>
void submit_the_rest(Exchange exchange, Request request, std::vector<Outcome> settled) {
  if (request.resources.empty() && !settled.empty()) {
    return exchange.respond(typename Request::Response{.responses = std::move(settled)});
  }
  submit_and(std::move(exchange), std::move(request),
             [settled = std::move(settled)](auto& response) {
               response.responses.insert(response.responses.end(), settled.begin(), settled.end());
             });
}

template <class Request, class Outcome = typename Request::Response::Outcome>
void check_stores_and_submit(Exchange exchange, Request request,
                             std::vector<Outcome> settled = {}) {
  node::Node& node = exchange.node;
  const auto is_own_listeners = [self = node.config().node_id](const auto& resource) {
    const auto is_for_listener = [](const auto& setting) {
      return setting.name.starts_with("listener.name.");
    };
    // AlterConfigs deletes the settings that it does not name.
    return is_for_nodes(resource) && controller::node_named(resource.resource_name) == self &&
           (std::is_same_v<Request, AlterConfigsRequest> ||
            std::ranges::any_of(resource.configs, is_for_listener));
  };
  if (std::ranges::none_of(request.resources, is_own_listeners)) {
    return submit_the_rest(std::move(exchange), std::move(request), std::move(settled));
  }
  auto look = [&config = node.config(), caller = exchange.caller, request = std::move(request),
               is_own_listeners](const metadata::Image& image) mutable {
    auto refused = take_refused_settings(image, config, caller, request, is_own_listeners);
    return std::pair(std::move(request), std::move(refused));
  };
  node.read(std::move(look),
            [exchange = std::move(exchange), settled = std::move(settled)](auto checked) mutable {
              std::ranges::move(checked.second, std::back_inserter(settled));
              submit_the_rest(std::move(exchange), std::move(checked.first), std::move(settled));
            });
}

}  // namespace

void alter_configs(Exchange exchange, AlterConfigsRequest request) {
  check_stores_and_submit(std::move(exchange), std::move(request));
}

void alter_configs(Exchange exchange, IncrementalAlterConfigsRequest request) {
  auto loggers = controller::alter_loggers(exchange.node.config().node_id, exchange.caller,
                                           access_of(exchange), request);
  if (request.resources.empty()) {
    return exchange.respond(IncrementalAlterConfigsResponse{.responses = std::move(loggers)});
  }
  check_stores_and_submit(std::move(exchange), std::move(request), std::move(loggers));
}

}  // namespace keelson::api
