#pragma once

#include <cstddef>
#include <memory>

#include "base/address.h"
#include "net/channel.h"
#include "net/event_loop.h"
#include "security/client_security.h"

namespace keelson::net {

// An attempt to connect. Letting go of it abandons the attempt.
class Dial;

// Resolves the host afresh and tries its addresses in turn; an empty host is this machine.
// `done` runs on the loop, never inside this call. The fault is `refused` only if every address
// that this machine can use refused. There is no timeout beyond the kernel's. The channel is open,
// by TLS if `security` has a context.
[[nodiscard]] std::shared_ptr<Dial> dial(EventLoop& loop, const Address& address,
                                         std::size_t frame_bytes_max,
                                         Callback<LinkResult<std::unique_ptr<Channel>>> done,
                                         security::ClientSecurity security = {});

}  // namespace keelson::net
