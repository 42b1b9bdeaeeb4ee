#include "net/connection_quotas.h"

#include <algorithm>
#include <utility>

namespace keelson::net {
namespace {

template <class Map, class Value = typename Map::mapped_type>
Value value_or(const Map& map, const std::string& key, const std::type_identity_t<Value>& other) {
  const auto found = map.find(key);
  return found == map.end() ? other : found->second;
}

}  // namespace

void ConnectionQuotas::set_limits(config::ConnectionLimits limits) {
  limits_ = std::move(limits);
  if (all_.connections > limits_.all_listeners.connections) on_excess_();
}

std::optional<ConnectionQuotas::Refusal> ConnectionQuotas::judge_address(const std::string& ip,
                                                                         Instant now) {
  if (now >= next_sweep_) {
    std::erase_if(meters_by_ip_, [&](const auto& entry) { return entry.second.is_spent(now); });
    next_sweep_ = now + 10s;
  }
  const std::int32_t rate = value_or(limits_.rate_by_host, ip, limits_.per_ip.rate);
  if (rate != config::ConnectionLimits::none) {
    RateMeter& meter = meters_by_ip_[ip];
    if (const Duration pause = record(meter, rate, now); pause > 0ms) {
      meter.forget_last();
      return Refusal{
          fmt::format("that address is over its connection_creation_rate of {} a second", rate),
          pause};
    }
  }
  const std::int32_t most = value_or(limits_.connections_by_host, ip, limits_.per_ip.connections);
  if (value_or(connections_by_ip_, ip, 0) < most) return std::nullopt;
  // The number is not shown, since a provider may have filled it in.
  return Refusal{"that address may have no more; see max.connections.per.ip and its overrides"};
}

bool ConnectionQuotas::has_room(const std::string& listener) const {
  return listeners_.at(listener).connections < limit_of(listener).connections &&
         (is_protected(listener) || all_.connections < limits_.all_listeners.connections);
}

void ConnectionQuotas::add(const std::string& listener, const std::string& ip) {
  ++listeners_.at(listener).connections;
  ++connections_by_ip_[ip];
  if (++all_.connections > limits_.all_listeners.connections) on_excess_();
}

Duration ConnectionQuotas::pause_before_serving(const std::string& listener, Instant now) {
  const Duration own = record(listeners_.at(listener).meter, limit_of(listener).rate, now);
  if (is_protected(listener)) return own;
  return std::max(own, record(all_.meter, limits_.all_listeners.rate, now));
}

void ConnectionQuotas::remove(const std::string& listener, const std::string& ip) {
  --all_.connections;
  --listeners_.at(listener).connections;
  if (--connections_by_ip_.at(ip) == 0) connections_by_ip_.erase(ip);
}

std::size_t ConnectionQuotas::excess(const std::string& listener) const {
  if (is_protected(listener)) return 0;
  return std::clamp<std::int64_t>(all_.connections - limits_.all_listeners.connections, 0,
                                  listeners_.at(listener).connections);
}

bool ConnectionQuotas::is_protected(const std::string& listener) const {
  return listener == protected_listener_ && listeners_.size() > 1;
}

ConnectionQuotas::Limit ConnectionQuotas::limit_of(const std::string& listener) const {
  return value_or(limits_.by_listener, listener, limits_.all_listeners);
}

Duration ConnectionQuotas::record(RateMeter& meter, std::int32_t rate, Instant now) const {
  if (rate == config::ConnectionLimits::none) return 0ms;
  return meter.record(now, {rate, limits_.windows, limits_.window});
}

}  // namespace keelson::net
