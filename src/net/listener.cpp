#include "net/listener.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/log.h"
#include "net/acceptor.h"
#include "net/session.h"
#include "security/tls_context.h"

namespace keelson::net {
namespace {

// A node with a bad certificate tries several times a second, and the log need not say each.
constexpr Duration complaint_period = 10s;
constexpr std::size_t complaints_max = 1000;

class TcpListener final : public Listener, private Session::Owner {
 public:
  TcpListener(EventLoop& loop, Acceptor acceptor, const ListenerLimits& limits,
              AcceptHandler on_accept, std::shared_ptr<const security::TlsContext> tls)
      : loop_(loop),
        tls_(std::move(tls)),
        port_(acceptor.local_endpoint().port()),
        door_(std::make_shared<Door>(std::move(acceptor))),
        limits_(limits),
        budget_(limits.bytes_in_flight_max),
        on_accept_(std::move(on_accept)),
        accept_again_(loop.make_alarm([this] { accept(); })),
        flush_deadline_(loop.make_alarm([this] { end_flush(); })) {}

  ~TcpListener() override {
    // One at a time, since a handler may hold the responders of other sessions.
    while (!sessions_.empty()) sessions_.begin()->second->close();
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  Result<> open() override {
    TRY(start_listening(door_->acceptor));
    accept();
    return {};
  }

  void flush(Instant deadline, Task done) override {
    on_flushed_ = std::move(done);
    flush_deadline_->set(deadline);
    on_written();
  }

 private:
  // Its end cancels the accept that is under way.
  struct Door {
    explicit Door(Acceptor bound) : acceptor(std::move(bound)) {}

    Acceptor acceptor;
    Tcp::endpoint peer;
  };

  void accept() {
    door_->acceptor.async_accept(
        door_->peer, [this, door = std::weak_ptr(door_)](std::error_code error, Socket socket) {
          if (door.expired()) return;
          if (error) return back_off(error);
          const Tcp::endpoint peer = door_->peer;
          accept();
          if (has_room()) {
            failing_ = false;
          } else {
            warn_once("it has all that it can hold");
            close_longest_silent();
          }
          if (has_room()) serve(std::move(socket), peer);
        });
  }

  [[nodiscard]] bool has_room() const { return sessions_.size() < limits_.connections_max; }

  // Connections that never ask anything, or never log in, must not keep a voter out.
  void close_longest_silent() {
    const auto since = [](const auto& entry) { return entry.second->silent_since(); };
    const auto found = std::ranges::min_element(sessions_, {}, since);
    if (found != sessions_.end() && since(*found) != never) found->second->close();
  }

  void back_off(std::error_code error) {
    warn_once(error.message());
    accept_again_->set(loop_.now() + accept_backoff);
  }

  void warn_once(std::string_view cause) {
    if (std::exchange(failing_, true)) return;
    log::warn(
        "Port {} turns connections away, with {} open: {}; see max.connections and ulimit -Hn",
        port_, sessions_.size(), cause);
  }

  void serve(Socket socket, const Tcp::endpoint& peer) {
    close_on_exec(socket.native_handle());
    Session::Owner& owner = *this;
    const auto session = std::make_shared<Session>(
        loop_, owner, budget_, limits_,
        make_channel(loop_, std::move(socket), peer, limits_.frame_bytes_max,
                     tls_ ? tls_->for_server() : nullptr));
    sessions_.emplace(session.get(), session);
    session->start();
  }

  FrameHandler on_open(const Channel& channel) override { return on_accept_(channel); }

  void complain(const Address& peer, std::string_view reason) override {
    if (loop_.now() >= complaints_until_) {
      complaints_.clear();
      complaints_until_ = loop_.now() + complaint_period;
    }
    if (complaints_.size() < complaints_max && complaints_.emplace(peer.host, reason).second) {
      log::warn("Closing the connection from {}: {}", peer, reason);
    }
  }

  void on_written() override {
    const auto is_writing = [](const auto& entry) { return entry.second->is_writing(); };
    if (on_flushed_ && std::ranges::none_of(sessions_, is_writing)) end_flush();
  }

  void on_closed(Session& session) override {
    const auto closed = sessions_.extract(&session);
    on_written();
  }

  void end_flush() {
    flush_deadline_->set(never);
    loop_.post(std::exchange(on_flushed_, nullptr));
  }

  EventLoop& loop_;
  std::shared_ptr<const security::TlsContext> tls_;
  std::uint16_t port_;
  std::shared_ptr<Door> door_;
  ListenerLimits limits_;
  ByteBudget budget_;
  AcceptHandler on_accept_;
  std::unique_ptr<Alarm> accept_again_;
  bool failing_ = false;
  std::set<std::pair<std::string, std::string>> complaints_;
  Instant complaints_until_;
  std::unique_ptr<Alarm> flush_deadline_;
  Task on_flushed_;
  std::map<const Session*, std::shared_ptr<Session>> sessions_;
};

}  // namespace

Result<std::unique_ptr<Listener>> bind(EventLoop& loop, const Address& address,
                                       const ListenerLimits& limits, AcceptHandler on_accept,
                                       std::shared_ptr<const security::TlsContext> tls) {
  Acceptor acceptor = TRY(bind_acceptor(loop, address));
  return std::make_unique<TcpListener>(loop, std::move(acceptor), limits, std::move(on_accept),
                                       std::move(tls));
}

Result<std::unique_ptr<Listener>> listen(EventLoop& loop, const Address& address,
                                         const ListenerLimits& limits, AcceptHandler on_accept,
                                         std::shared_ptr<const security::TlsContext> tls) {
  auto listener = TRY(net::bind(loop, address, limits, std::move(on_accept), std::move(tls)));
  TRY(listener->open());
  return listener;
}

}  // namespace keelson::net
