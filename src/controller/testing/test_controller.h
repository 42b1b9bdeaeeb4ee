#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/node_config.h"
#include "controller/broker_sessions.h"
#include "controller/decision.h"
#include "controller/heartbeat.h"
#include "controller/mutation_quotas.h"
#include "controller/registration.h"
#include "metadata/timeline.h"

namespace keelson::controller::testing {

NodeIds nodes(std::initializer_list<int> ids);

// An active controller on which every decision commits at once. Its records go through the codec
// and are replayed; the test fails if one does not survive either.
class TestController {
 public:
  // A new cluster, with the features that the format tool would choose for `version`.
  explicit TestController(MetadataVersion version = MetadataVersion::latest,
                          config::NodeConfig node_config = {});

  [[nodiscard]] const metadata::Image& image() const { return timeline.latest(); }
  Context context(Version api_version = 0);

  template <class Request>
  typename Request::Response submit(const Request& request,
                                    Version version = Request::schema.versions.max) {
    return commit(decide(context(version), request));
  }

  template <class Response>
  Response commit(Decision<Response> decision) {
    append(std::move(decision.records));
    return std::move(decision.response);
  }

  void append(std::vector<MetadataRecord> records);

  // Of a new process, with the one directory `directory(id)`.
  BrokerRegistrationRequest registration(int id);
  // From a broker that has caught up and wants to serve.
  [[nodiscard]] BrokerHeartbeatRequest heartbeat(int id) const;
  static Uuid directory(int broker, int disk = 0) { return {broker + 1, disk}; }

  // Leaves the broker fenced.
  void register_broker(int id, std::optional<std::string> rack = {});
  void unfence(int id);
  void fence(int id);
  // Registers and unfences.
  void add_broker(int id, std::optional<std::string> rack = {});
  void add_brokers(std::initializer_list<int> ids);

  // Writes a topic whose partitions have these replicas, all in sync and led by the first.
  Uuid add_topic(const std::string& name, const std::vector<NodeIds>& partitions);
  void set_topic_config(const std::string& topic, const std::string& key, const std::string& value);

  // These two stop the test program if there is no such thing.
  [[nodiscard]] const metadata::Broker& broker(int id) const;
  [[nodiscard]] metadata::Partition partition(std::string_view topic, int index = 0) const;

  config::NodeConfig config;
  std::string cluster_id = "test-cluster";
  std::int16_t kraft_version = 0;
  bool forwarded = true;
  security::Caller caller{.host = "127.0.0.1"};
  Instant now;
  Random random{1};
  BrokerSessions sessions;
  MutationQuotas mutation_quotas;
  Task on_progress = [] {};
  metadata::Timeline timeline;
  Offset next_offset;
  std::vector<MetadataRecord> written;  // By the latest decision.
};

}  // namespace keelson::controller::testing
