#include "server/own_names.h"

#include <algorithm>
#include <csignal>

#include "base/log.h"
#include "base/text.h"
#include "net/event_loop.h"
#include "net/resolver.h"

namespace keelson::server {
namespace {

constexpr Duration retry_backoff = 200ms;
constexpr Duration report_period = 3s;

bool await_name(const SecuredListener& listener) {
  if (listener.host.empty() || net::resolve_now(listener.host)) return true;

  net::EventLoop loop;
  for (const int signal : {SIGTERM, SIGINT}) loop.on_signal(signal, [&] { loop.stop(); });
  net::Resolver resolver(loop);
  bool is_resolved = false;
  Instant next_report = loop.now();
  std::unique_ptr<Alarm> retry;
  const auto waiter = std::make_shared<net::Resolver::Waiter>([&](const net::Resolution& found) {
    is_resolved = found.has_value();
    if (is_resolved) return loop.stop();
    retry->set(loop.now() + retry_backoff);
    if (loop.now() < next_report) return;
    next_report = loop.now() + report_period;
    log::warn("Waiting to listen as {}: {}; if it never will, correct listeners",
              quote(listener.name), found.error().message);
  });
  retry = loop.make_alarm([&] { resolver.resolve(listener.host, waiter); });
  retry->set(loop.now());
  loop.run();
  return is_resolved;
}

}  // namespace

bool await_own_names(const config::NodeConfig& config) {
  return std::ranges::all_of(config.controller_listeners, await_name) &&
         std::ranges::all_of(config.broker.listeners, await_name);
}

}  // namespace keelson::server
