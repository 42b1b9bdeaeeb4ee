import java.util.Map;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.IntegerSerializer;

/** What a producer with default settings feels when the leader of its partition is killed. */
class Outage {
  /** Milliseconds from the kill until a message that was sent after it is acknowledged. */
  static double time(String brokers, String topic, long pid) throws Exception {
    var numbers = new IntegerSerializer();
    Map<String, Object> settings = Map.of("bootstrap.servers", brokers);
    try (var producer = new KafkaProducer<>(settings, numbers, numbers)) {
      var message = new ProducerRecord<Integer, Integer>(topic, 0, 0, 0);
      for (int warming = 0; warming < 200; warming++) producer.send(message).get();
      ProcessHandle victim = ProcessHandle.of(pid).orElseThrow();
      long killed = System.nanoTime();
      victim.destroyForcibly();
      producer.send(message).get();
      return (System.nanoTime() - killed) / 1e6;
    }
  }
}
