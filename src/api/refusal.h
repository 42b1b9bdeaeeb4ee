#pragma once

#include "controller/acls.h"
#include "controller/alter_configs.h"
#include "controller/alter_partition.h"
#include "controller/client_quotas.h"
#include "controller/create_partitions.h"
#include "controller/create_topics.h"
#include "controller/delegation_tokens.h"
#include "controller/delete_topics.h"
#include "controller/describe_configs.h"
#include "controller/directories.h"
#include "controller/elections.h"
#include "controller/heartbeat.h"
#include "controller/producer_ids.h"
#include "controller/reassignments.h"
#include "controller/registration.h"
#include "controller/scram_credentials.h"
#include "controller/update_features.h"

namespace keelson::api {

// The response that fails a whole request.
template <class Request>
typename Request::Response refusal(const Request& request, const ApiError& error) {
  if constexpr (requires { controller::refuse(request, error); }) {
    return controller::refuse(request, error);
  } else {
    typename Request::Response response{.error_code = error.code};
    if constexpr (requires { response.error_message; }) response.error_message = error.message;
    return response;
  }
}

// A LoginGate keeps SASL's requests to itself whenever a login is in order.
template <class AnyExchange, class Request>
void refuse_login(AnyExchange exchange, Request request) {
  exchange.respond(refusal(request, {ErrorCode::illegal_sasl_state, "No login is due here."}));
}

}  // namespace keelson::api
