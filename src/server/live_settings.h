#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "config/connection_limits.h"
#include "metadata/image.h"
#include "security/node_security.h"
#include "server/worker.h"

namespace keelson::server {

// Keeps a node's stores and its limits on connections up with its files and its dynamic settings.
// Use it on the loop. It reads files and looks up hosts on a thread of its own.
class LiveSettings {
 public:
  // The references must outlive it. `on_limits` runs on the loop.
  LiveSettings(Loop& loop, const config::NodeConfig& config, security::NodeSecurity& security,
               Callback<const config::ConnectionLimits&> on_limits);

  // Blocks, so call it before the loop runs.
  void start();
  // For each image once the node has caught up.
  void follow(const metadata::Image& image);

 private:
  // The parts of an image that it needs. To hold the rest would keep old topics in memory.
  static metadata::Image settings_in(const metadata::Image& image);

  void begin_round();
  void end_round(const std::optional<config::ConnectionLimits>& limits, bool is_unsettled);

  // On the worker.
  void take_up(const metadata::Image& image);
  void warn_of_ignored() const;
  [[nodiscard]] std::optional<config::ConnectionLimits> new_limits();
  void resolve(config::ConnectionLimits::ByHost& by_host);

  Loop& loop_;
  const config::NodeConfig& config_;
  security::NodeSecurity& security_;
  Callback<const config::ConnectionLimits&> on_limits_;

  std::optional<metadata::Image> latest_;  // Until a round takes it.
  bool is_in_round_ = false;
  Instant rests_until_;
  std::unique_ptr<Alarm> next_round_;

  // The worker's.
  config::DynamicSettings dynamic_;
  decltype(metadata::Image::client_quotas) quotas_;
  config::ConnectionLimits written_;  // With hosts as they are named.
  std::optional<config::ConnectionLimits> resolved_from_;
  std::set<std::string> unresolved_;
  Instant next_lookup_ = never;
  Instant next_store_check_;
  bool has_followed_ = false;

  Worker worker_{"settings"};  // Last, so that it stops first.
};

}  // namespace keelson::server
