#pragma once

// Private to net/, since it brings in Asio.

#include <list>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/signal_set.hpp>
#include <openssl/types.h>

#include "net/channel.h"
#include "net/event_loop.h"
#include "net/login_thread.h"
#include "net/resolver.h"

namespace keelson::net {

// Naming the executor's type spares each operation a type-erased copy of it.
using IoExecutor = asio::io_context::executor_type;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, IoExecutor>;

struct EventLoop::Internals {
  struct SignalWatch {
    SignalWatch(IoExecutor executor, int signal, Task task)
        : signals(executor, signal), handle(std::move(task)) {}
    void wait();

    asio::basic_signal_set<IoExecutor> signals;
    Task handle;
  };

  explicit Internals(Executor& loop) : resolver(loop), logins(loop) {}

  asio::io_context io{1};  // Told that one thread runs it, Asio takes fewer locks.
  std::list<SignalWatch> signal_watches;
  Resolver resolver;
  LoginThread logins;
};

// Our side of a TLS connection.
struct TlsSide {
  bool is_server;
  Function<SSL*()> make_connection;  // Runs on the login thread.
};

// Takes over a connected socket.
std::unique_ptr<Channel> make_channel(EventLoop& loop, Socket socket, const Tcp::endpoint& peer,
                                      std::size_t frame_bytes_max, std::optional<TlsSide> tls);
std::unique_ptr<Channel> make_tls_channel(EventLoop& loop, Socket socket, Address peer,
                                          std::size_t frame_bytes_max, TlsSide side);

// A reset or an end of stream is `closed`; whether that counts as `refused` is the caller's to say.
LinkError to_link_error(std::error_code error);

void close_on_exec(int descriptor);

}  // namespace keelson::net
