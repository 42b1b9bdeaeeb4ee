import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import kafka.server.KafkaConfig;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ProcessRole;
import scala.jdk.javaapi.CollectionConverters;

/** Prints Kafka's definitions, and then its verdict on each file that a line of input names. */
public class KafkasParser {
  public static void main(String[] args) throws Exception {
    var json = new ObjectMapper();
    System.out.println(json.writeValueAsString(definitions()));
    var in = new BufferedReader(new InputStreamReader(System.in));
    for (String file; (file = in.readLine()) != null; ) {
      System.out.println(json.writeValueAsString(verdict(file)));
    }
  }

  static Map<String, Object> definitions() {
    var node = new TreeMap<String, List<String>>();
    for (ConfigDef.ConfigKey key : KafkaConfig.configDef().configKeys().values()) {
      String fallback =
          key.hasDefault() ? ConfigDef.convertToString(key.defaultValue, key.type) : null;
      var valid = Objects.toString(key.validator, "");
      node.put(key.name, Arrays.asList(key.type.name(), fallback, valid));
    }
    var client = new TreeSet<>(AdminClientConfig.configNames());
    client.addAll(ProducerConfig.configNames());
    client.addAll(ConsumerConfig.configNames());
    return Map.of("node", node, "client", client);
  }

  static Map<String, Object> verdict(String file) {
    try {
      KafkaConfig config = KafkaConfig.fromProps(Utils.loadProps(file), false);
      // A starting node also does these with its settings.
      QuorumConfig.parseVoterConnections(config.quorumConfig().voters());
      for (Endpoint each : CollectionConverters.asJava(config.listeners())) {
        if (each.securityProtocol() != SecurityProtocol.SSL) continue;
        String prefix = new ListenerName(each.listener()).configPrefix();
        new DefaultSslEngineFactory().configure(config.valuesWithPrefixOverride(prefix));
      }

      var advertised = new ArrayList<Endpoint>();
      if (config.processRoles().contains(ProcessRole.ControllerRole)) {
        advertised.addAll(
            CollectionConverters.asJava(config.effectiveAdvertisedControllerListeners()));
      }
      if (config.processRoles().contains(ProcessRole.BrokerRole)) {
        advertised.addAll(CollectionConverters.asJava(config.effectiveAdvertisedBrokerListeners()));
      }
      var addresses = new TreeMap<String, String>();
      for (Endpoint each : advertised) {
        String host = Objects.toString(each.host(), "");
        addresses.put(each.listener(), Utils.formatAddress(host, each.port()));
      }
      return Map.of("advertised", addresses);
    } catch (Exception refusal) {
      return Map.of("refusal", refusal.toString());
    }
  }
}
