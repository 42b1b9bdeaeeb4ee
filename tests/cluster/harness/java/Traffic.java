import java.time.Duration;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** An idempotent acks=all producer of 200 numbers a second, and a consumer group that reads them. */
class Traffic {
  private final BitSet acknowledged = new BitSet();
  private final Map<Integer, String> consumedAt = new HashMap<>();
  private final List<String> errors = new ArrayList<>();
  private final Thread producing;
  private final Thread consuming;
  private final KafkaProducer<Integer, Integer> producer;
  private volatile boolean produce = true;
  private volatile boolean consume = true;

  Traffic(Map<String, Object> client, String topic) {
    var settings = new HashMap<>(client);
    settings.putAll(Map.of("acks", "all", "enable.idempotence", true));
    producer = new KafkaProducer<>(settings, new IntegerSerializer(), new IntegerSerializer());
    producing = start(() -> produce(topic));
    consuming = start(() -> consume(client, topic));
  }

  synchronized Map<String, Object> progress() {
    return Map.of(
        "acknowledged", acknowledged.cardinality(),
        "consumed", consumedAt.size(),
        "missing", acknowledged.stream().filter(n -> !consumedAt.containsKey(n)).count(),
        "errors", List.copyOf(errors));
  }

  /** Returns once every message has been acknowledged or has failed. */
  void stopProducing() throws InterruptedException {
    produce = false;
    producing.join();
    producer.flush();
  }

  void close() throws InterruptedException {
    produce = consume = false;
    producer.close(Duration.ZERO);
    consuming.join();
  }

  private Thread start(Runnable work) {
    var thread = new Thread(work);
    thread.setUncaughtExceptionHandler((ignored, thrown) -> failed(thrown.toString()));
    thread.start();
    return thread;
  }

  private void produce(String topic) {
    for (int next = 0; produce; next++) {
      int number = next;
      producer.send(new ProducerRecord<>(topic, number, number), (at, error) -> sent(number, error));
      LockSupport.parkNanos(5_000_000);
    }
  }

  private void consume(Map<String, Object> client, String topic) {
    var settings = new HashMap<>(client);
    settings.putAll(Map.of("group.id", topic, "auto.offset.reset", "earliest"));
    var numbers = new IntegerDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, numbers, numbers)) {
      consumer.subscribe(List.of(topic));
      while (consume) {
        for (var record : consumer.poll(Duration.ofMillis(100))) {
          received(record.value(), record.partition() + "@" + record.offset());
        }
      }
    }
  }

  private synchronized void sent(int number, Exception error) {
    if (error == null) {
      acknowledged.set(number);
    } else {
      failed(error.toString());
    }
  }

  /** A group may read a place twice after a rebalance, but a number has only one place. */
  private synchronized void received(int number, String place) {
    String earlier = consumedAt.put(number, place);
    if (earlier != null && !earlier.equals(place)) failed(number + " was written twice");
  }

  private synchronized void failed(String error) {
    if (errors.size() < 10) errors.add(error);
  }
}
