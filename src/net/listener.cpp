#include "net/listener.h"

#include <optional>
#include <set>
#include <utility>

#include "base/log.h"
#include "net/acceptor.h"
#include "net/roster.h"
#include "net/session.h"
#include "security/tls_context.h"

namespace keelson::net {
namespace {

// A node with a bad certificate tries several times a second, and the log need not say each.
constexpr Duration complaint_period = 10s;
constexpr std::size_t complaints_max = 1000;
// With one to a turn of a busy loop, a voter would wait in the kernel's queue behind a crowd.
constexpr int accepts_per_turn = 32;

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

  ~TcpListener() override { roster_.close_all(); }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  Result<> open() override {
    TRY(start_listening(door_->acceptor));
    door_->acceptor.non_blocking(true);
    accept();
    return {};
  }

  void flush(Instant deadline, Task done) override {
    on_flushed_ = std::move(done);
    flush_deadline_->set(deadline);
    on_written();
  }

  void shed() override { roster_.shed(); }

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
          is_failing_ = false;
          for (int count = 1; !error; ++count) {
            serve(std::move(socket), door_->peer);
            if (count == accepts_per_turn) break;
            socket = door_->acceptor.accept(door_->peer, error);
          }
          accept();
        });
  }

  void back_off(std::error_code error) {
    if (!std::exchange(is_failing_, true)) {
      log::warn("Port {} turns connections away: {}; see ulimit -Hn", port_, error.message());
    }
    accept_again_->set(loop_.now() + accept_backoff);
  }

  void serve(Socket socket, const Tcp::endpoint& peer) {
    close_on_exec(socket.native_handle());
    std::optional<TlsSide> side;
    if (tls_) side = {true, [tls = tls_] { return tls->for_server(); }};
    Session::Owner& owner = *this;
    roster_.add(std::make_shared<Session>(
        ++last_id_, loop_, owner, budget_, limits_,
        make_channel(loop_, std::move(socket), peer, limits_.frame_bytes_max, std::move(side))));
  }

  FrameHandler on_open(const Channel& channel) override { return on_accept_(channel); }
  Roster& roster() override { return roster_; }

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
    if (on_flushed_ && !roster_.is_any_writing()) end_flush();
  }

  void on_closed(Session& session) override {
    roster_.remove(session);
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
  bool is_failing_ = false;
  std::set<std::pair<std::string, std::string>> complaints_;
  Instant complaints_until_;
  std::unique_ptr<Alarm> flush_deadline_;
  Task on_flushed_;
  Session::Id last_id_ = 0;
  Roster roster_{loop_, limits_};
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
