#pragma once

// Delegation tokens (KIP-48, KIP-900). A token's password is an HMAC of its id, which any node with
// the cluster's secret key can work out, so the log never holds it.

#include "controller/decision.h"
#include "protocol/error_code.h"
#include "protocol/security_messages.h"

namespace keelson::controller {

Decision<CreateDelegationTokenResponse> decide(const Context& context,
                                               const CreateDelegationTokenRequest& request);
CreateDelegationTokenResponse refuse(const CreateDelegationTokenRequest& request,
                                     const ApiError& error);

Decision<RenewDelegationTokenResponse> decide(const Context& context,
                                              const RenewDelegationTokenRequest& request);
RenewDelegationTokenResponse refuse(const RenewDelegationTokenRequest& request,
                                    const ApiError& error);

Decision<ExpireDelegationTokenResponse> decide(const Context& context,
                                               const ExpireDelegationTokenRequest& request);
ExpireDelegationTokenResponse refuse(const ExpireDelegationTokenRequest& request,
                                     const ApiError& error);

// The tokens that the caller has a part in, or that an ACL lets it see. Brokers never forward this.
DescribeDelegationTokenResponse describe(const metadata::Image& image,
                                         const config::NodeConfig& config,
                                         const security::Caller& caller,
                                         const DescribeDelegationTokenRequest& request);

Decision<MoreWork> remove_expired_tokens(const Context& context);

}  // namespace keelson::controller
