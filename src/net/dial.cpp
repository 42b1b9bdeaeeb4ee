#include "net/dial.h"

#include <deque>
#include <utility>

#include "net/internals.h"
#include "security/tls_context.h"
#include "security/voter_mark.h"

namespace keelson::net {
namespace {

// How long a silent address may keep us from trying the host's next one.
constexpr Duration patience_per_address = 1s;

// Such as the IPv6 address of a host, on a machine that has no IPv6.
bool is_unusable_from_here(std::error_code error) {
  return error == asio::error::address_family_not_supported ||
         error == asio::error::network_unreachable || error.value() == EADDRNOTAVAIL;
}

// TCP lets a socket that dials a free local port be given that very port, and answer itself.
bool is_connected_to_itself(const Socket& socket, const Tcp::endpoint& dialled) {
  std::error_code ignored;
  return socket.local_endpoint(ignored) == dialled;
}

}  // namespace

class Dial : public std::enable_shared_from_this<Dial> {
 public:
  using Done = Callback<LinkResult<std::unique_ptr<Channel>>>;

  Dial(EventLoop& loop, Address address, std::size_t frame_bytes_max, Done done,
       security::ClientSecurity security)
      : loop_(loop),
        address_(std::move(address)),
        security_(std::move(security)),
        frame_bytes_max_(frame_bytes_max),
        done_(std::move(done)),
        socket_(loop.internals().io.get_executor()),
        give_up_address_(loop.make_alarm([this] { close_socket(); })),
        on_resolved_([this](const Resolution& resolution) { try_all(resolution); }) {}

  void start() {
    const std::string& host = address_.host;
    std::error_code not_literal;
    asio::ip::make_address(host, not_literal);
    if (!not_literal) return try_all(std::vector{host});
    loop_.internals().resolver.resolve(
        host, std::shared_ptr<Resolver::Waiter>(shared_from_this(), &on_resolved_));
  }

 private:
  void try_all(const Resolution& resolution) {
    if (!resolution) {
      return done_(tl::unexpected(LinkError{LinkFault::unreachable, resolution.error().message}));
    }
    for (const std::string& ip : *resolution)
      untried_.emplace_back(asio::ip::make_address(ip), address_.port);
    try_next();
  }

  void try_next() {
    const Tcp::endpoint endpoint = untried_.front();
    untried_.pop_front();
    if (!untried_.empty()) give_up_address_->set(loop_.now() + patience_per_address);
    socket_.async_connect(endpoint, [weak = weak_from_this(), endpoint](std::error_code error) {
      if (const auto self = weak.lock()) self->on_connect(endpoint, error);
    });
    if (socket_.is_open()) close_on_exec(socket_.native_handle());
  }

  void on_connect(const Tcp::endpoint& endpoint, std::error_code error) {
    give_up_address_->set(never);
    if (error == asio::error::operation_aborted || (!error && !socket_.is_open())) {
      error = asio::error::timed_out;
    } else if (error == asio::error::connection_reset) {
      error = asio::error::connection_refused;
    } else if (!error && is_connected_to_itself(socket_, endpoint)) {
      // With no lingering, the port is free at once for the peer to come back on.
      socket_.set_option(Socket::linger(true, 0), error);
      error = asio::error::connection_refused;
    }
    if (!error) return open(endpoint);

    close_socket();
    note(error);
    if (untried_.empty()) return done_(tl::unexpected(to_link_error(failure_)));
    try_next();
  }

  [[nodiscard]] std::optional<TlsSide> tls_side() const {
    if (!security_.tls) return std::nullopt;
    return TlsSide{false, [own = security_, host = address_.host] {
                     SSL* connection = own.tls->for_client(host);
                     if (own.is_voter) security::set_voter_mark(*connection);
                     return connection;
                   }};
  }

  void open(const Tcp::endpoint& endpoint) {
    channel_ = make_channel(loop_, std::move(socket_), endpoint, frame_bytes_max_, tls_side());
    channel_->open([this](const LinkResult<void>& outcome) {
      const auto self = shared_from_this();  // The caller may let go of it in `done_`.
      done_(outcome.map([&] { return std::move(channel_); }));
    });
  }

  // Keeps the failure that best describes the host: a doubt outranks a refusal, since the peer may
  // be alive at the address that we could not reach.
  void note(std::error_code error) {
    const auto rank = [](std::error_code failure) {
      if (!failure || is_unusable_from_here(failure)) return 0;
      return failure == asio::error::connection_refused ? 1 : 2;
    };
    if (rank(error) >= rank(failure_)) failure_ = error;
  }

  void close_socket() {
    std::error_code ignored;
    socket_.close(ignored);
  }

  EventLoop& loop_;
  Address address_;
  security::ClientSecurity security_;
  std::size_t frame_bytes_max_;
  Done done_;
  Socket socket_;
  std::unique_ptr<Channel> channel_;
  std::unique_ptr<Alarm> give_up_address_;
  Resolver::Waiter on_resolved_;
  std::deque<Tcp::endpoint> untried_;
  std::error_code failure_;
};

std::shared_ptr<Dial> dial(EventLoop& loop, const Address& address, std::size_t frame_bytes_max,
                           Callback<LinkResult<std::unique_ptr<Channel>>> done,
                           security::ClientSecurity security) {
  auto attempt = std::make_shared<Dial>(
      loop, Address{address.host.empty() ? "localhost" : address.host, address.port},
      frame_bytes_max, std::move(done), std::move(security));
  attempt->start();
  return attempt;
}

}  // namespace keelson::net
