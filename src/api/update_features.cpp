#include "api/update_features.h"

#include "api/handlers.h"
#include "protocol/features.h"

namespace keelson::api {
namespace {

void refuse(Exchange& exchange, const UpdateFeaturesRequest& request, const ApiError& error) {
  exchange.respond(controller::refuse(request, error), error.code == ErrorCode::not_controller);
}

// The rest of the request follows, and finds kraft.version as it asks.
void upgrade_kraft(Exchange exchange, UpdateFeaturesRequest request, std::int16_t level) {
  node::Node& node = exchange.node;
  const raft::UpgradeKRaft upgrade{level, request.validate_only};
  node.ask(upgrade, [level, exchange = std::move(exchange),
                     request = std::move(request)](const raft::Reply& reply) mutable {
    if (reply.error == ErrorCode::none && !request.validate_only) {
      controller::log_admin_change(exchange.caller, fmt::format("kraft.version → {}", level));
    }
    if (reply.error == ErrorCode::none) return submit(std::move(exchange), std::move(request));
    const bool deposed = reply.error == ErrorCode::not_leader_or_follower;
    refuse(exchange, request, {deposed ? ErrorCode::not_controller : reply.error, reply.message});
  });
}

}  // namespace

void update_features(Exchange exchange, UpdateFeaturesRequest request) {
  node::Node& node = exchange.node;
  std::int16_t level = 0;
  for (const auto& update : request.feature_updates) {
    if (update.feature == feature::kraft_version) level = update.max_version_level;
  }
  if (level <= node.quorum().history().kraft_version())
    return submit(std::move(exchange), std::move(request));

  // Raft cannot take an upgrade back, so the whole request is checked first.
  UpdateFeaturesRequest trial = request;
  trial.validate_only = true;
  node::Operation::Terms terms = terms_of(exchange);
  node.submit(node::make_operation(
      std::move(terms),
      [trial = std::move(trial)](const controller::Context& context) {
        return controller::decide(context, trial);
      },
      [level, exchange = std::move(exchange),
       request = std::move(request)](const ApiResult<UpdateFeaturesResponse>& checked) mutable {
        if (!checked) return refuse(exchange, request, checked.error());
        if (checked->error_code != ErrorCode::none) return exchange.respond(*checked);
        upgrade_kraft(std::move(exchange), std::move(request), level);
      }));
}

}  // namespace keelson::api
