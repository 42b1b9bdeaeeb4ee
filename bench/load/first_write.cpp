// Waiting for a controller that cannot take a write yet.

#include "load/workload.h"

namespace keelson::load {
namespace {

using Answer = LinkResult<AlterClientQuotasResponse>;

// Writes to one address, again 1 ms after each refusal, until one is acknowledged.
class Insister {
 public:
  Insister(net::EventLoop& loop, const Address& address, security::ClientSecurity security = {})
      : loop_(loop),
        connection_(loop, address, "load", {.security = std::move(security)}),
        retry_(loop.make_alarm([this] { attempt(); })) {}

  // Any answer will do, a refusal too: it shows that the connection is open.
  void greet(Task done) {
    connection_.call(fresh_write("probe"), {}, [done = std::move(done)](Answer answer) mutable {
      must(std::move(answer));
      done();
    });
  }

  // The program ends with the milliseconds from `since` to the acknowledgement.
  void insist(Instant since) {
    since_ = since;
    attempt();
  }

 private:
  void attempt() {
    connection_.call(fresh_write("probe"), {patience}, [this](const Answer& answer) {
      if (answer && answer->entries.at(0).error_code == ErrorCode::none) {
        finish(fmt::to_string(millis(loop_.now() - since_)));
      }
      retry_->set(loop_.now() + 1ms);
    });
  }

  net::EventLoop& loop_;
  client::Connection connection_;
  std::unique_ptr<Alarm> retry_;
  Instant since_;
};

}  // namespace

// COMMAND_CONFIG SIGNAL PID DELAY_MS HOST:PORT...
// Connects to each address, waits, and sends the signal. Prints the milliseconds from then until
// one of them acknowledges a write that was sent after it.
void failover(Arguments arguments) {
  const security::ClientSecurity security = arguments.security();
  const int signal = arguments.small_number();
  const int victim = arguments.small_number();
  const Milliseconds delay(arguments.number());

  net::EventLoop loop;
  std::deque<Insister> peers;
  const auto strike = loop.make_alarm([&] {
    const Instant now = loop.now();
    send_signal(victim, signal);
    for (Insister& peer : peers) peer.insist(now);
  });
  std::size_t greeted = 0;
  for (const Address& address : arguments.remaining_addresses()) {
    peers.emplace_back(loop, address, security).greet([&] {
      if (++greeted == peers.size()) strike->set(loop.now() + delay);
    });
  }
  loop.run();
}

// HOST:PORT
// Prints a line once it has begun to try, and then the monotonic clock, in milliseconds, at the
// first acknowledgement.
void first_write(Arguments arguments) {
  net::EventLoop loop;
  Insister peer(loop, arguments.address());
  peer.insist(Instant());
  say("trying");
  loop.run();
}

}  // namespace keelson::load
