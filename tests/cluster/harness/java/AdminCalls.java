import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.quota.*;

/** Kafka's admin client, connected to brokers. */
class AdminCalls {
  private final Admin admin;

  AdminCalls(Map<String, Object> client) {
    admin = Admin.create(client);
  }

  void close() {
    admin.close(Duration.ZERO);
  }

  Object perform(String operation, JsonNode request) throws Exception {
    String topic = request.path("topic").asText();
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return switch (operation) {
      case "list_brokers" -> ids(admin.describeCluster().nodes().get());
      case "create_topic" -> createTopic(topic, request);
      case "describe_topic" -> describeTopic(topic);
      case "delete_topic" -> admin.deleteTopics(List.of(topic)).all().get();
      case "grow_topic" -> {
        var total = NewPartitions.increaseTo(request.get("partitions").asInt());
        yield admin.createPartitions(Map.of(topic, total)).all().get();
      }
      case "elect_preferred_leader" -> {
        var partition = new TopicPartition(topic, request.get("partition").asInt());
        yield admin.electLeaders(ElectionType.PREFERRED, Set.of(partition)).all().get();
      }
      case "set_config" -> setConfig(resource, request);
      case "describe_configs" -> describeConfigs(resource);
      case "set_quota" -> setQuota(request);
      case "describe_quotas" ->
          admin.describeClientQuotas(ClientQuotaFilter.all()).entities().get()
              .getOrDefault(client(request), Map.of());
      default -> throw new IllegalArgumentException("no such operation: " + operation);
    };
  }

  private static List<Integer> ids(Collection<Node> nodes) {
    return nodes.stream().map(Node::id).toList();
  }

  private Object createTopic(String name, JsonNode request) throws Exception {
    var configs = new HashMap<String, String>();
    request.path("configs").properties().forEach(c -> configs.put(c.getKey(), c.getValue().asText()));
    short replicas = (short) request.path("replicas").asInt(1);
    var topic = new NewTopic(name, request.path("partitions").asInt(1), replicas).configs(configs);
    var options = new CreateTopicsOptions().timeoutMs(request.path("timeout_ms").asInt(60_000));
    return admin.createTopics(List.of(topic), options).topicId(name).get().toString();
  }

  /** No partitions if the broker that answers does not know the topic. */
  private List<?> describeTopic(String name) throws Exception {
    try {
      return admin.describeTopics(List.of(name)).allTopicNames().get().get(name).partitions().stream()
          .map(p -> Map.of(
              "leader", p.leader() == null ? -1 : p.leader().id(),
              "replicas", ids(p.replicas()),
              "isr", ids(p.isr())))
          .toList();
    } catch (java.util.concurrent.ExecutionException thrown) {
      if (thrown.getCause() instanceof UnknownTopicOrPartitionException) return List.of();
      throw thrown;
    }
  }

  /** A null value deletes the setting. */
  private Object setConfig(ConfigResource resource, JsonNode request) throws Exception {
    var entry = new ConfigEntry(request.get("key").asText(), request.get("value").textValue());
    var type = entry.value() == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET;
    var change = List.of(new AlterConfigOp(entry, type));
    return admin.incrementalAlterConfigs(Map.of(resource, change)).all().get();
  }

  /** Only the settings that the topic overrides. */
  private Object describeConfigs(ConfigResource resource) throws Exception {
    var overrides = new TreeMap<String, String>();
    for (var entry : admin.describeConfigs(List.of(resource)).all().get().get(resource).entries()) {
      if (entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
        overrides.put(entry.name(), entry.value());
      }
    }
    return overrides;
  }

  private static ClientQuotaEntity client(JsonNode request) {
    return new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, request.get("client").asText()));
  }

  /** A null value removes the quota. */
  private Object setQuota(JsonNode request) throws Exception {
    Double value = request.get("value").isNull() ? null : request.get("value").asDouble();
    var change = List.of(new ClientQuotaAlteration.Op(request.get("key").asText(), value));
    return admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client(request), change)))
        .all().get();
  }
}
