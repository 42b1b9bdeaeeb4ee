// What clients are told of the cluster, from this broker's image.

#include <map>
#include <set>

#include "api/broker/handlers.h"
#include "controller/topic_rules.h"

namespace keelson::api {
namespace {

using metadata::Image;
using security::AclOperation;

constexpr Duration creation_time_max = 1s;

// Clients send admin writes there. Any broker would forward them, so it only has to be steady.
NodeId shown_controller(const Image& image, std::string_view listener) {
  for (const auto& [id, broker] : image.brokers) {
    if (broker.is_active() && broker::endpoint_of(image, id, listener) != nullptr) return id;
  }
  return NodeId(-1);
}

// The two APIs have the same fields for a topic, and nearly the same for a partition.
template <class Topic>
Topic describe_topic(const BrokerExchange& exchange, const metadata::Topic& topic,
                     bool with_rights) {
  Topic described{
      .name = topic.name, .topic_id = topic.id, .is_internal = topic.name == broker::offsets_topic};
  if (with_rights)
    described.topic_authorized_operations =
        exchange.access().authorized_operations(security::topic(topic.name));
  return described;
}

template <class Partition>
Partition describe_partition(const BrokerExchange& exchange, std::int32_t index,
                             const metadata::Partition& state) {
  const auto is_reachable = [&](NodeId id) {
    return broker::endpoint_of(exchange.image(), id, exchange.listener) != nullptr &&
           !exchange.image().brokers.find(id)->fenced;
  };
  const bool has_leader = state.leader && is_reachable(*state.leader);
  Partition described{.partition_index = index,
                      .leader_id = has_leader ? *state.leader : NodeId(-1),
                      .leader_epoch = state.leader_epoch,
                      .replica_nodes = state.replicas,
                      .isr_nodes = state.isr};
  for (const NodeId id : state.replicas) {
    if (!is_reachable(id) ||
        !exchange.image().brokers.find(id)->is_online(state.directory_of(id).value())) {
      described.offline_replicas.push_back(id);
    }
  }
  return described;
}

class MetadataAnswer : public std::enable_shared_from_this<MetadataAnswer> {
 public:
  MetadataAnswer(BrokerExchange exchange, MetadataRequest request)
      : exchange_(std::move(exchange)), request_(std::move(request)) {
    if (!request_.topics) return;
    wants_all_ = exchange_.version() == 0 && request_.topics->empty();
    for (const auto& [id, name] : *request_.topics) {
      id.is_zero() ? void(names_.insert(name.value_or(""))) : void(ids_.insert(id));
    }
  }

  void begin() {
    const CreateTopicsRequest creation = topics_to_create();
    if (!creation.topics.empty()) return create(creation);
    const bool lacks_some =
        !std::ranges::all_of(names_, [&](const auto& name) { return find(name); }) ||
        !std::ranges::all_of(ids_, [&](Uuid id) { return find(id); });
    if (!lacks_some) return respond();
    exchange_.broker.forwarder().catch_up_briefly([self = shared_from_this()] { self->respond(); });
  }

 private:
  [[nodiscard]] const metadata::Topic* find(const auto& key) const {
    return exchange_.image().topics.find(key);
  }

  [[nodiscard]] bool allows(AclOperation operation, std::string_view name) const {
    return exchange_.access().allows(operation, security::topic(name));
  }

  CreateTopicsRequest topics_to_create() {
    const config::NodeConfig& config = exchange_.context().config;
    CreateTopicsRequest creation;
    if (!config.broker.auto_create_topics || !request_.allow_auto_topic_creation) return creation;
    for (const std::string& name : names_) {
      if (find(name) != nullptr || !allows(AclOperation::describe, name) ||
          !controller::check_topic_name(name))
        continue;
      failures_[name] = ErrorCode::leader_not_available;
      if (name == broker::offsets_topic) {
        exchange_.broker.group_locator().create_topic();
        continue;
      }
      // What this broker's file leaves open, the controller's settles.
      creation.topics.push_back(
          {name, config.properties.get("num.partitions") ? config.controller.num_partitions : -1,
           config.properties.get("default.replication.factor")
               ? config.controller.default_replication_factor
               : std::int16_t{-1}});
    }
    return creation;
  }

  // The client gets the new topic in this very answer, unless the controller is slow.
  void create(const CreateTopicsRequest& creation) {
    constexpr Version version = CreateTopicsRequest::schema.versions.max;
    broker::Context& context = exchange_.context();
    context.waitlist.after(creation_time_max, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->respond();
    });
    exchange_.broker.forwarder().forward(
        encode_request(creation, version, 0, exchange_.caller.client_id), exchange_.caller,
        context.now() + creation_time_max,
        [self = shared_from_this()](const ApiResult<Bytes>& answer) {
          const auto response =
              decode_response<CreateTopicsResponse>(answer.value_or(Bytes()), version, 0);
          for (const auto& topic : response.value_or(CreateTopicsResponse()).topics) {
            if (topic.error_code != ErrorCode::none &&
                topic.error_code != ErrorCode::topic_already_exists) {
              self->failures_[topic.name] = topic.error_code;
            }
          }
          self->respond();
        });
  }

  void respond() {
    if (std::exchange(has_responded_, true)) return;
    const Image& image = exchange_.image();
    MetadataResponse response{.cluster_id = exchange_.context().identity.cluster_id,
                              .controller_id = shown_controller(image, exchange_.listener)};
    for (const auto& [id, broker] : image.brokers) {
      const SecuredListener* endpoint = broker::endpoint_of(image, id, exchange_.listener);
      if (endpoint != nullptr && !broker.fenced)
        response.brokers.push_back({id, endpoint->host, endpoint->port, broker.rack});
    }
    if (wants_all_) {
      for (const auto& [id, topic] : image.topics) {
        if (allows(AclOperation::describe, topic.name)) response.topics.push_back(describe(topic));
      }
    }
    for (const std::string& name : names_) response.topics.push_back(describe(name));
    for (const Uuid id : ids_) response.topics.push_back(describe(id));
    if (request_.include_cluster_authorized_operations) {
      response.cluster_authorized_operations =
          exchange_.access().authorized_operations(security::cluster);
    }
    exchange_.respond(response);
  }

  [[nodiscard]] MetadataResponse::Topic describe(const std::string& name) const {
    ErrorCode error = exchange_.check(AclOperation::describe, security::topic(name));
    if (error != ErrorCode::none) return {error, name};
    if (const metadata::Topic* topic = find(name)) return describe(*topic);
    if (const auto failure = failures_.find(name); failure != failures_.end())
      return {failure->second, name};
    error = controller::check_topic_name(name) ? ErrorCode::unknown_topic_or_partition
                                               : ErrorCode::invalid_topic_exception;
    return {error, name};
  }

  [[nodiscard]] MetadataResponse::Topic describe(Uuid id) const {
    const metadata::Topic* topic = find(id);
    const ErrorCode error =
        topic == nullptr ? ErrorCode::unknown_topic_id
                         : exchange_.check(AclOperation::describe, security::topic(topic->name));
    return error == ErrorCode::none ? describe(*topic)
                                    : MetadataResponse::Topic{error, std::nullopt, id};
  }

  [[nodiscard]] MetadataResponse::Topic describe(const metadata::Topic& topic) const {
    auto described = describe_topic<MetadataResponse::Topic>(
        exchange_, topic, request_.include_topic_authorized_operations);
    topic.partitions.for_each([&](std::int32_t index, const metadata::Partition& state) {
      auto& partition = described.partitions.emplace_back(
          describe_partition<MetadataResponse::Partition>(exchange_, index, state));
      if (partition.leader_id == NodeId(-1)) partition.error_code = ErrorCode::leader_not_available;
    });
    return described;
  }

  BrokerExchange exchange_;
  MetadataRequest request_;
  bool wants_all_ = true;
  std::set<std::string> names_;
  std::set<Uuid> ids_;
  std::map<std::string, ErrorCode> failures_;  // Of those that were to be created.
  bool has_responded_ = false;
};

DescribeTopicPartitionsResponse describe_page(const BrokerExchange& exchange,
                                              const DescribeTopicPartitionsRequest& request) {
  using Response = DescribeTopicPartitionsResponse;
  const auto cursor = request.cursor.value_or(DescribeTopicPartitionsRequest::Cursor());
  std::set<std::string> names;
  for (const auto& topic : request.topics) names.insert(topic.name);
  if (request.topics.empty()) {
    for (const auto& [id, topic] : exchange.image().topics) {
      if (exchange.access().allows(AclOperation::describe, security::topic(topic.name)))
        names.insert(topic.name);
    }
  }

  Response response;
  if (cursor.partition_index < 0 ||
      (request.cursor && !request.topics.empty() && !names.contains(cursor.topic_name))) {
    for (const auto& topic : request.topics)
      response.topics.push_back({ErrorCode::invalid_request, topic.name});
    return response;
  }
  std::int32_t room = std::clamp(request.response_partition_limit, 1,
                                 exchange.context().config.broker.described_partitions_max);
  for (auto name = names.lower_bound(cursor.topic_name);
       name != names.end() && !response.next_cursor; ++name) {
    const metadata::Topic* topic = exchange.image().topics.find(*name);
    ErrorCode error = exchange.check(AclOperation::describe, security::topic(*name));
    if (error == ErrorCode::none && topic == nullptr) {
      error = controller::check_topic_name(*name) ? ErrorCode::unknown_topic_or_partition
                                                  : ErrorCode::invalid_topic_exception;
    }
    if (error != ErrorCode::none) {
      response.topics.push_back({error, *name});
      continue;
    }
    std::int32_t index = *name == cursor.topic_name ? cursor.partition_index : 0;
    if (room > 0)
      response.topics.push_back(describe_topic<Response::Topic>(exchange, *topic, true));
    for (; room > 0 && index < topic->partitions.size(); --room, ++index) {
      const metadata::Partition state = topic->partitions.find(index).value();
      auto& partition = response.topics.back().partitions.emplace_back(
          describe_partition<Response::Partition>(exchange, index, state));
      partition.eligible_leader_replicas = state.elr;
      partition.last_known_elr = state.last_known_elr;
    }
    if (index < topic->partitions.size()) response.next_cursor = {*name, index};
  }
  return response;
}

}  // namespace

void serve(BrokerExchange exchange, MetadataRequest request) {
  std::make_shared<MetadataAnswer>(std::move(exchange), std::move(request))->begin();
}

void serve(BrokerExchange exchange, DescribeTopicPartitionsRequest request) {
  broker::Broker& broker = exchange.broker;
  broker.forwarder().catch_up_briefly(
      [exchange = std::move(exchange), request = std::move(request)]() mutable {
        exchange.respond(describe_page(exchange, request));
      });
}

void serve(BrokerExchange exchange, DescribeClusterRequest request) {
  if (request.endpoint_type != broker_endpoints) {
    return exchange.respond(DescribeClusterResponse{
        .error_code = request.endpoint_type == controller_endpoints
                          ? ErrorCode::mismatched_endpoint_type
                          : ErrorCode::unsupported_endpoint_type,
        .error_message =
            "This is a broker's listener. Use --bootstrap-server, or a controller's address."});
  }
  const Image& image = exchange.image();
  DescribeClusterResponse response{.cluster_id = exchange.context().identity.cluster_id,
                                   .controller_id = shown_controller(image, exchange.listener)};
  for (const auto& [id, broker] : image.brokers) {
    const SecuredListener* endpoint = broker::endpoint_of(image, id, exchange.listener);
    if (endpoint == nullptr || (broker.fenced && !request.include_fenced_brokers)) continue;
    response.brokers.push_back({id, endpoint->host, endpoint->port, broker.rack, broker.fenced});
  }
  if (request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations =
        exchange.access().authorized_operations(security::cluster);
  }
  exchange.respond(response);
}

}  // namespace keelson::api
