// Usage: failover_probe SIGNAL PID DELAY_MS HOST:PORT...
//
// Opens a connection to each address, waits DELAY_MS, and sends the signal. Prints the milliseconds
// from then until one of the addresses acknowledges a write that was sent after the signal.

#include <csignal>
#include <memory>
#include <span>
#include <vector>

#include <absl/strings/numbers.h>

#include "client/connection.h"
#include "protocol/config_messages.h"

namespace keelson::bench {
namespace {

constexpr Duration retry_delay = 1ms;
constexpr Duration patience = 60s;

struct Plan {
  int signal = 0;
  pid_t victim = 0;
  int delay_ms = 0;
  std::vector<Address> addresses;
};

class Probe {
 public:
  explicit Probe(Plan plan) : plan_(std::move(plan)) {}

  Result<Duration> run() {
    for (const Address& address : plan_.addresses) {
      Peer& peer = *peers_.emplace_back(std::make_unique<Peer>(loop_, address));
      peer.retry = loop_.make_alarm([this, &peer] { attempt(peer); });
      greet(peer);
    }
    give_up_->set(loop_.now() + patience);
    loop_.run();
    return outcome_;
  }

 private:
  struct Peer {
    Peer(net::EventLoop& loop, const Address& address) : connection(loop, address, "probe") {}
    client::Connection connection;
    std::unique_ptr<Alarm> retry;
  };
  using Answer = LinkResult<AlterClientQuotasResponse>;

  // A controller appends nothing for a quota that it already has, so no value is used twice.
  AlterClientQuotasRequest fresh_write() {
    const auto value = static_cast<double>(++quota_);
    return {.entries = {{.entity = {{.entity_type = "client-id", .entity_name = "probe"}},
                         .ops = {{.key = "producer_byte_rate", .value = value}}}}};
  }

  // Any answer will do, a refusal too: it shows that the connection is open.
  void greet(Peer& peer) {
    peer.connection.call(fresh_write(), {}, [this](const Answer& answer) {
      if (!answer) return finish(fail("before the signal: {}", answer.error().message));
      if (++greeted_ == peers_.size()) strike_->set(loop_.now() + Milliseconds(plan_.delay_ms));
    });
  }

  void strike() {
    signalled_at_ = loop_.now();
    if (::kill(plan_.victim, plan_.signal) != 0) {
      return finish(fail("cannot signal process {}", plan_.victim));
    }
    for (const auto& peer : peers_) attempt(*peer);
  }

  void attempt(Peer& peer) {
    peer.connection.call(fresh_write(), {}, [this, &peer](const Answer& answer) {
      if (answer && answer->entries.at(0).error_code == ErrorCode::none) {
        return finish(loop_.now() - signalled_at_);
      }
      peer.retry->set(loop_.now() + retry_delay);
    });
  }

  void finish(Result<Duration> outcome) {
    outcome_ = std::move(outcome);
    loop_.stop();
  }

  Plan plan_;
  net::EventLoop loop_;
  std::vector<std::unique_ptr<Peer>> peers_;
  std::size_t greeted_ = 0;
  std::int64_t quota_ = 1000 * to_millis(loop_.wall_time());
  std::unique_ptr<Alarm> strike_ = loop_.make_alarm([this] { strike(); });
  std::unique_ptr<Alarm> give_up_ = loop_.make_alarm([this] { loop_.stop(); });
  Instant signalled_at_;
  Result<Duration> outcome_ = fail("no write was acknowledged in {} ms", to_millis(patience));
};

Result<Duration> measure(std::span<char*> words) {
  Plan plan;
  if (words.size() < 4 || !absl::SimpleAtoi(words[0], &plan.signal) ||
      !absl::SimpleAtoi(words[1], &plan.victim) || plan.victim <= 1 ||
      !absl::SimpleAtoi(words[2], &plan.delay_ms)) {
    return fail("usage: failover_probe SIGNAL PID DELAY_MS HOST:PORT...");
  }
  for (const char* word : words.subspan(3)) plan.addresses.push_back(TRY(Address::parse(word)));
  return Probe(std::move(plan)).run();
}

}  // namespace
}  // namespace keelson::bench

int main(int argc, char** argv) {
  const auto wait = keelson::bench::measure(std::span(argv, argc).subspan(1));
  if (!wait) {
    fmt::print(stderr, "{}\n", wait.error().message);
    return 1;
  }
  fmt::print("{:.3f}\n", std::chrono::duration<double, std::milli>(*wait).count());
}
