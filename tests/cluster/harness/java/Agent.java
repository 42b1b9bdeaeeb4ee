import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** Answers each line of JSON on stdin with one on stdout: a "value" or an "error". */
public class Agent {
  static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, AdminCalls> admins = new HashMap<>();
  private final Map<String, Traffic> traffic = new HashMap<>();

  public static void main(String[] args) throws Exception {
    System.setProperty("org.slf4j.simpleLogger.logFile", args[0]);
    PrintStream replies = System.out;
    Tools.captureOutput();
    var agent = new Agent();
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      replies.println(JSON.writeValueAsString(agent.reply(JSON.readTree(line))));
    }
    Runtime.getRuntime().halt(0);
  }

  private Map<String, Object> reply(JsonNode request) {
    try {
      return Collections.singletonMap("value", perform(request));
    } catch (Exception thrown) {
      Throwable cause = thrown instanceof ExecutionException ? thrown.getCause() : thrown;
      return Map.of("error", cause.getClass().getSimpleName() + ": " + cause.getMessage());
    }
  }

  private Object perform(JsonNode request) throws Exception {
    String operation = request.get("operation").asText();
    String brokers = request.path("brokers").asText();
    String topic = request.path("topic").asText();
    var client = new HashMap<String, Object>(Map.of("bootstrap.servers", brokers));
    for (var setting : request.path("client_settings").properties()) {
      client.put(setting.getKey(), setting.getValue().asText());
    }
    switch (operation) {
      case "tool":
        String[] arguments = JSON.convertValue(request.get("arguments"), String[].class);
        String main = request.get("main").asText();
        return Tools.run(request.get("jars").textValue(), main, arguments, request.get("stdin").asText());
      case "start_traffic":
        traffic.put(topic, new Traffic(client, topic));
        return null;
      case "traffic_progress":
        return traffic.get(topic).progress();
      case "stop_producing":
        traffic.get(topic).stopProducing();
        return null;
      case "close_traffic":
        traffic.remove(topic).close();
        return null;
      case "transact":
        return Transactions.run(brokers, topic, request.get("steps"));
      case "time_outage":
        return Outage.time(brokers, topic, request.get("pid").asLong());
      case "close_admin":
        if (admins.containsKey(brokers)) admins.remove(brokers).close();
        return null;
      default:
        return admins
            .computeIfAbsent(brokers, ignored -> new AdminCalls(client))
            .perform(operation, request);
    }
  }
}
