import com.fasterxml.jackson.databind.JsonNode;
import java.time.*;
import java.util.*;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

class Transactions {
  /**
   * Runs one transaction for each step, a pair of "commit" or "abort" and a value. Returns what a
   * read_committed consumer sees, up to the value of the last step, which must commit.
   */
  static List<String> run(String brokers, String topic, JsonNode steps) {
    Map<String, Object> settings = Map.of("bootstrap.servers", brokers, "transactional.id", topic);
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(settings, text, text)) {
      producer.initTransactions();
      for (JsonNode step : steps) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, 0, null, step.get(1).asText()));
        producer.flush();
        if (step.get(0).asText().equals("commit")) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }
    return readCommitted(brokers, topic, steps.get(steps.size() - 1).get(1).asText());
  }

  private static List<String> readCommitted(String brokers, String topic, String last) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", brokers,
            "isolation.level", "read_committed",
            "auto.offset.reset", "earliest");
    var text = new StringDeserializer();
    var values = new ArrayList<String>();
    try (var consumer = new KafkaConsumer<>(settings, text, text)) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      Instant deadline = Instant.now().plusSeconds(60);
      while (!values.contains(last) && Instant.now().isBefore(deadline)) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
      }
    }
    return values;
  }
}
