#include "server/live_settings.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <absl/strings/match.h>

#include "base/log.h"
#include "config/dynamic_origin.h"
#include "controller/node_settings.h"
#include "net/resolver.h"
#include "node/stored_settings.h"

namespace keelson::server {
namespace {

using config::ConnectionLimits;

// Every commit brings an image, and a busy log must not keep the worker busy too.
constexpr Duration rest_between_rounds = 50ms;
constexpr Duration store_check_period = 1s;
constexpr Duration lookup_backoff = 10s;

// Drops the setting in force that a fault is about. False if that is not a dynamic one.
bool drop_cause(config::DynamicSettings& dynamic, const std::string& fault) {
  const auto is_cause = [&](const auto& setting) {
    return std::ranges::any_of(std::array{config::dynamic_origin, config::dynamic_variable_origin},
                               [&](std::string_view origin) {
                                 return absl::StartsWithIgnoreCase(
                                     fault, fmt::format("{}: {}: ", origin, setting.first));
                               });
  };
  return std::erase_if(dynamic.own, is_cause) > 0 || std::erase_if(dynamic.cluster, is_cause) > 0;
}

void read_limits(const config::NodeConfig& config, config::DynamicSettings dynamic,
                 ConnectionLimits& limits) {
  std::vector<SecuredListener> listeners = config.controller_listeners;
  std::ranges::copy(config.broker.listeners, std::back_inserter(listeners));
  while (true) {
    config::Report report;
    ConnectionLimits read = config::read_connection_limits(
        config::overlay(config.properties, dynamic), listeners, report);
    if (report.faults.empty()) {
      read.per_ip.rate = limits.per_ip.rate;
      read.rate_by_host = std::move(limits.rate_by_host);
      limits = std::move(read);
      return;
    }
    const std::string fault = config::without_resolved_value(report.faults.front());
    if (!drop_cause(dynamic, fault)) {
      return log::warn("Keeping the old limits on connections: {}", fault);
    }
    log::warn("Ignoring a limit on connections: {}", fault);
  }
}

bool names_hosts_by_variable(const config::DynamicSettings::Values& values) {
  const auto overrides = values.find("max.connections.per.ip.overrides");
  return overrides != values.end() && absl::StrContains(overrides->second, "${");
}

void read_ip_quotas(const metadata::Image& image, ConnectionLimits& limits) {
  limits.per_ip.rate = ConnectionLimits::none;
  limits.rate_by_host.clear();
  for (const auto& [entity, values] : image.client_quotas) {
    const auto ip = entity.names.find("ip");
    const auto rate = values.find("connection_creation_rate");
    if (ip == entity.names.end() || rate == values.end() || !(rate->second >= 1)) continue;
    (ip->second ? limits.rate_by_host[*ip->second] : limits.per_ip.rate) =
        static_cast<std::int32_t>(std::min<double>(rate->second, ConnectionLimits::none));
  }
}

}  // namespace

LiveSettings::LiveSettings(Loop& loop, const config::NodeConfig& config,
                           security::NodeSecurity& security,
                           Callback<const ConnectionLimits&> on_limits)
    : loop_(loop),
      config_(config),
      security_(security),
      on_limits_(std::move(on_limits)),
      next_round_(loop.make_alarm([this] { begin_round(); })) {}

void LiveSettings::start() {
  if (security_.uses_tls()) {
    security_.aim_at(node::read_stored_settings(storage::system_disk(), config_));
    security_.renew_certificates();
  }
  read_limits(config_, dynamic_, written_);
  const std::optional<ConnectionLimits> limits = new_limits();
  end_round(limits, !unresolved_.empty());
}

metadata::Image LiveSettings::settings_in(const metadata::Image& image) {
  return {.configs = image.configs, .client_quotas = image.client_quotas};
}

void LiveSettings::follow(const metadata::Image& image) {
  if (!latest_ && !is_in_round_) next_round_->set(rests_until_);
  latest_ = settings_in(image);
}

void LiveSettings::begin_round() {
  is_in_round_ = true;
  worker_.post([this, image = std::exchange(latest_, std::nullopt)] {
    if (image) take_up(*image);
    if (loop_.now() >= next_store_check_) {
      next_store_check_ = loop_.now() + store_check_period;
      security_.renew_certificates();
    }
    std::optional<ConnectionLimits> limits = new_limits();
    loop_.post([this, limits = std::move(limits), is_unsettled = !unresolved_.empty()] {
      end_round(limits, is_unsettled);
    });
  });
}

void LiveSettings::end_round(const std::optional<ConnectionLimits>& limits, bool is_unsettled) {
  is_in_round_ = false;
  rests_until_ = loop_.now() + rest_between_rounds;
  if (latest_) {
    next_round_->set(rests_until_);
  } else if (is_unsettled || security_.uses_tls()) {
    next_round_->set(loop_.now() + store_check_period);
  }
  if (limits) on_limits_(*limits);
}

void LiveSettings::take_up(const metadata::Image& image) {
  if (std::exchange(quotas_, image.client_quotas) != quotas_) read_ip_quotas(image, written_);

  config::DynamicSettings dynamic = controller::dynamic_settings_of(image, config_.node_id);
  const bool is_first = !std::exchange(has_followed_, true);
  if (!is_first && dynamic == dynamic_) return;
  dynamic_ = std::move(dynamic);
  warn_of_ignored();
  read_limits(config_, dynamic_, written_);
  security_.aim_at(dynamic_);
  next_store_check_ = loop_.now();
}

// The controller stores them for the sake of Kafka's brokers, which it cannot tell from ours.
void LiveSettings::warn_of_ignored() const {
  const auto warn = [&](const config::DynamicSettings::Values& values, config::Reach reach) {
    for (const auto& [name, value] : values) {
      Result<> taken = config::check_dynamic_setting(name, value, reach);
      if (taken && (config_.roles.broker || reach == config::Reach::one_node)) {
        taken = config::check_is_honoured(name, value);
      }
      if (!taken) log::warn("Ignoring a dynamic setting: {}", taken.error().message);
    }
  };
  warn(dynamic_.cluster, config::Reach::cluster);
  warn(dynamic_.own, config::Reach::one_node);
}

std::optional<ConnectionLimits> LiveSettings::new_limits() {
  if (resolved_from_ == written_ && loop_.now() < next_lookup_) return std::nullopt;
  if (resolved_from_ != written_) unresolved_.clear();
  resolved_from_ = written_;
  ConnectionLimits limits = written_;
  resolve(limits.connections_by_host);
  resolve(limits.rate_by_host);
  next_lookup_ = unresolved_.empty() ? never : loop_.now() + lookup_backoff;
  return limits;
}

void LiveSettings::resolve(ConnectionLimits::ByHost& by_host) {
  for (const auto& [host, limit] : std::exchange(by_host, {})) {
    const net::Resolution found = net::resolve_now(host.empty() ? "localhost" : host);
    if (found) {
      unresolved_.erase(host);
      for (const std::string& ip : *found) by_host[ip] = limit;
    } else if (unresolved_.insert(host).second) {
      const bool may_be_secret =
          names_hosts_by_variable(dynamic_.own) || names_hosts_by_variable(dynamic_.cluster);
      log::warn("A limit on connections is not in force yet: {}",
                may_be_secret ? "a host, which a variable may have named, has no address"
                              : found.error().message);
    }
  }
}

}  // namespace keelson::server
