#pragma once

// Taking a port. Private to net/, since it brings in Asio.

#include "net/internals.h"

namespace keelson::net {

using Acceptor = asio::basic_socket_acceptor<Tcp, IoExecutor>;

// While we are out of descriptors the waiting connection stays ready, so retrying would spin.
inline constexpr Duration accept_backoff = 100ms;

Result<Acceptor> bind_acceptor(EventLoop& loop, const Address& address);
[[nodiscard]] Result<> start_listening(Acceptor& acceptor);

}  // namespace keelson::net
