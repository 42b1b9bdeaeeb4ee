#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/functional.h"
#include "config/connection_limits.h"
#include "net/rate_meter.h"

namespace keelson::net {

// Counts the connections to the listeners of one role against Kafka's limits. It belongs to that
// role's loop, and must outlive the listeners.
class ConnectionQuotas {
 public:
  struct Refusal {
    std::string reason;
    Duration delay{};  // Before the close, which slows a peer that tries again at once.
  };

  // Unless it is the only one, `protected_listener` is bound by its own limits alone, and the
  // others make room for its connections (KIP-402). `on_excess` is their cue to ask for excess().
  ConnectionQuotas(std::string protected_listener, Task on_excess)
      : protected_listener_(std::move(protected_listener)), on_excess_(std::move(on_excess)) {}

  void add_listener(const std::string& listener) { listeners_[listener]; }
  // Its hosts must be IP addresses.
  void set_limits(config::ConnectionLimits limits);

  // For each new connection, in this order.
  [[nodiscard]] std::optional<Refusal> judge_address(const std::string& ip, Instant now);
  [[nodiscard]] bool has_room(const std::string& listener) const;
  void add(const std::string& listener, const std::string& ip);
  [[nodiscard]] Duration pause_before_serving(const std::string& listener, Instant now);
  void remove(const std::string& listener, const std::string& ip);

  // How many of its connections the listener should close.
  [[nodiscard]] std::size_t excess(const std::string& listener) const;

 private:
  using Limit = config::ConnectionLimits::Limit;
  struct Usage {
    std::int64_t connections = 0;
    RateMeter meter;
  };

  [[nodiscard]] bool is_protected(const std::string& listener) const;
  [[nodiscard]] Limit limit_of(const std::string& listener) const;
  Duration record(RateMeter& meter, std::int32_t rate, Instant now) const;

  std::string protected_listener_;
  Task on_excess_;
  config::ConnectionLimits limits_;
  Usage all_;
  std::map<std::string, Usage> listeners_;
  std::map<std::string, std::int64_t> connections_by_ip_;
  std::map<std::string, RateMeter> meters_by_ip_;
  Instant next_sweep_;
};

}  // namespace keelson::net
