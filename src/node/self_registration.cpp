#include "node/self_registration.h"

#include <algorithm>

#include "controller/registration.h"
#include "protocol/features.h"

namespace keelson::node {
namespace {

constexpr Duration shortest_backoff = 100ms;
constexpr Duration longest_backoff = 5s;

}  // namespace

SelfRegistration::SelfRegistration(const Environment& environment, const config::NodeConfig& config,
                                   Uuid incarnation, const raft::Quorum& quorum,
                                   const metadata::Timeline& committed,
                                   Callback<OperationPtr> submit)
    : environment_(environment),
      quorum_(quorum),
      committed_(committed),
      submit_(std::move(submit)),
      request_{.controller_id = config.node_id,
               .incarnation_id = incarnation,
               .listeners = config.advertised_controller_listeners,
               .features = supported_features()},
      retry_(environment.loop.make_alarm([this] {
        waiting_ = false;
        check();
      })),
      backoff_(shortest_backoff) {}

void SelfRegistration::check() {
  const metadata::Image& image = committed_.stable();
  if (waiting_ || !image.supports(MetadataVersion::controller_registration)) return;
  const RegisterControllerRecord* entry = image.controllers.find(request_.controller_id);
  if (entry != nullptr && entry->incarnation_id == request_.incarnation_id) {
    backoff_ = shortest_backoff;
    return;
  }
  waiting_ = true;
  if (const std::optional<NodeId> leader = quorum_.leader()) return send(*leader);
  retry_->set(environment_.loop.now() + shortest_backoff);
}

void SelfRegistration::send(NodeId leader) {
  if (leader == request_.controller_id) {
    return submit_(make_operation(
        {.arrived = environment_.loop.now()},
        [this](const controller::Context& context) {
          return controller::decide(context, request_);
        },
        [this](const auto&) { wait_and_check(); }));
  }
  const auto address = quorum_.leader_address();
  if (!address) return wait_and_check();
  environment_.network.call({leader, Route::Purpose::registration, *address}, request_, {},
                            [this](const auto&) { wait_and_check(); });
}

// The answer does not matter: only the log says whether we are registered.
void SelfRegistration::wait_and_check() {
  retry_->set(environment_.loop.now() + backoff_);
  backoff_ = std::min(2 * backoff_, longest_backoff);
}

}  // namespace keelson::node
