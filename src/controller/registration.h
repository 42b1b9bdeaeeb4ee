#pragma once

// Brokers and controllers joining the cluster, and being struck from it.

#include "controller/decision.h"
#include "protocol/cluster_messages.h"

namespace keelson::controller {

Decision<BrokerRegistrationResponse> decide(const Context& context,
                                            const BrokerRegistrationRequest& request);
BrokerRegistrationResponse refuse(const BrokerRegistrationRequest& request, const ApiError& error);

Decision<UnregisterBrokerResponse> decide(const Context& context,
                                          const UnregisterBrokerRequest& request);
UnregisterBrokerResponse refuse(const UnregisterBrokerRequest& request, const ApiError& error);

Decision<ControllerRegistrationResponse> decide(const Context& context,
                                                const ControllerRegistrationRequest& request);
ControllerRegistrationResponse refuse(const ControllerRegistrationRequest& request,
                                      const ApiError& error);

// The voter set is left alone, and a controller that is still running registers again.
Decision<UnregisterControllerResponse> decide(const Context& context,
                                              const UnregisterControllerRequest& request);
UnregisterControllerResponse refuse(const UnregisterControllerRequest& request,
                                    const ApiError& error);

}  // namespace keelson::controller
