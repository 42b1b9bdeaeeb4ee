import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/**
 * Kafka's clients, whose defaults include acks=all and idempotence. Each line of stdin is
 * "OPERATION BROKERS TOPIC NUMBER...", and is answered with the seconds that it took.
 */
public class Messages {
  static final int MESSAGE_BYTES = 1024;
  // With the default of 16 KiB, Kafka's brokers need many minutes to reach their speed.
  static final int BATCH_BYTES = 256 * 1024;
  static final Duration PATIENCE = Duration.ofSeconds(60);

  public static void main(String[] args) throws Exception {
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split(" ");
      Map<String, Object> settings = Map.of("bootstrap.servers", words[1]);
      String topic = words[2];
      var numbers = Arrays.stream(words).skip(3).map(Integer::valueOf).toList();
      long started = System.nanoTime();
      switch (words[0]) {
        case "create" -> create(settings, topic, numbers);
        case "produce" -> produce(settings, topic, numbers.get(0));
        case "consume" ->
            atOnce(numbers.get(0), () -> consume(settings, topic, numbers.get(1), numbers.get(2)));
        default -> throw new IllegalArgumentException("no such operation: " + words[0]);
      }
      System.out.println((System.nanoTime() - started) / 1e9);
    }
  }

  static void atOnce(int copies, Runnable work) throws Exception {
    var tasks = IntStream.range(0, copies).mapToObj(n -> new FutureTask<>(work, null)).toList();
    for (var task : tasks) new Thread(task).start();
    for (var task : tasks) task.get();
  }

  /** A partition for each of the leaders, with a replica on each of the brokers 1, 2 and 3. */
  static void create(Map<String, Object> settings, String name, List<Integer> leaders)
      throws Exception {
    var replicas = new HashMap<Integer, List<Integer>>();
    for (int leader : leaders) {
      replicas.put(replicas.size(), List.of(leader, leader % 3 + 1, (leader + 1) % 3 + 1));
    }
    var topic = new NewTopic(name, replicas).configs(Map.of("min.insync.replicas", "2"));
    try (var admin = Admin.create(settings)) {
      admin.createTopics(List.of(topic)).all().get();
    }
  }

  static void produce(Map<String, Object> settings, String topic, int count) throws Exception {
    var value = new byte[MESSAGE_BYTES];
    new Random().nextBytes(value);
    var failure = new AtomicReference<Exception>();
    Callback done = (place, error) -> failure.compareAndSet(null, error);
    var bytes = new ByteArraySerializer();
    var tuned = new HashMap<>(settings);
    tuned.put("batch.size", BATCH_BYTES);
    try (var producer = new KafkaProducer<>(tuned, bytes, bytes)) {
      for (int n = 0; n < count; n++) producer.send(new ProducerRecord<>(topic, value), done);
      producer.flush();
    }
    if (failure.get() != null) throw failure.get();
  }

  /** From the start, and outside a group, whose first rebalance Kafka delays by three seconds. */
  static void consume(Map<String, Object> settings, String topic, int partitions, int count) {
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(settings, bytes, bytes);
    var all = IntStream.range(0, partitions).mapToObj(n -> new TopicPartition(topic, n)).toList();
    consumer.assign(all);
    all.forEach(partition -> consumer.seek(partition, 0));
    int left = count;
    while (left > 0) {
      int received = consumer.poll(PATIENCE).count();
      if (received == 0) throw new IllegalStateException(left + " messages never came");
      left -= received;
    }
    if (left < 0) throw new IllegalStateException(-left + " messages too many");
    // It would otherwise wait for its last fetches, which the brokers hold.
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
