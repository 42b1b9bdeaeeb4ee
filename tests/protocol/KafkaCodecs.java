import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.*;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.metadata.MetadataRecordSerde;
import org.apache.kafka.server.common.*;

/**
 * Kafka's side of codec_echo.cpp. Each line of input describes a message or a batch in JSON, and is
 * answered with what Kafka's own classes make of it.
 */
public class KafkaCodecs {
  static final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("tables")) {
      printTables();
      return;
    }
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var mapper = new ObjectMapper();
    for (String line; (line = in.readLine()) != null; ) {
      JsonNode job = mapper.readTree(line);
      out.println(job.has("records") ? batch(job) : message(job));
    }
  }

  record Sample(ApiMessage message, short version, String json) {
    static Sample of(JsonNode job) throws Exception {
      short version = job.get("version").shortValue();
      Class<?> converter = Class.forName(job.get("class").asText() + "JsonConverter");
      Object message =
          converter.getMethod("read", JsonNode.class, short.class)
              .invoke(null, job.get("value"), version);
      Object json =
          converter.getMethod("write", message.getClass(), short.class)
              .invoke(null, message, version);
      return new Sample((ApiMessage) message, version, json.toString());
    }
  }

  static String hex(ByteBuffer bytes) {
    return HexFormat.of().formatHex(MessageUtil.byteBufferToArray(bytes));
  }

  static String message(JsonNode job) throws Exception {
    Sample sample = Sample.of(job);
    String hex = hex(MessageUtil.toByteBufferAccessor(sample.message, sample.version).buffer());
    return job.get("printed").asBoolean() ? hex + " " + sample.json : hex;
  }

  static String batch(JsonNode job) throws Exception {
    long offset = job.get("offset").asLong();
    long time = job.get("time").asLong();
    int epoch = job.get("epoch").asInt();
    if (job.get("control").asBoolean()) {
      ApiMessage record = Sample.of(job.get("records").get(0)).message;
      Class<?> type = record.getClass();
      var build =
          MemoryRecords.class.getMethod(
              "with" + type.getSimpleName(),
              long.class, long.class, int.class, ByteBuffer.class, type);
      var batch = build.invoke(null, offset, time, epoch, ByteBuffer.allocate(4096), record);
      return hex(((MemoryRecords) batch).buffer());
    }
    var records = new ArrayList<SimpleRecord>();
    var printed = new StringBuilder();
    for (JsonNode record : job.get("records")) {
      Sample sample = Sample.of(record);
      var versioned = new ApiMessageAndVersion(sample.message, sample.version);
      var cache = new ObjectSerializationCache();
      var value = ByteBuffer.allocate(MetadataRecordSerde.INSTANCE.recordSize(versioned, cache));
      MetadataRecordSerde.INSTANCE.write(versioned, cache, new ByteBufferAccessor(value));
      records.add(new SimpleRecord(time, null, value.array()));
      printed.append(' ').append(sample.json);
    }
    var all = records.toArray(SimpleRecord[]::new);
    return hex(MemoryRecords.withRecords(offset, Compression.NONE, epoch, all).buffer()) + printed;
  }

  static void printTables() {
    for (Errors error : Errors.values()) out.printf("error %d %s%n", error.code(), error.name());
    for (MetadataVersion version : MetadataVersion.VERSIONS) {
      if (version.isProduction()) printMetadataVersion(version);
    }
    for (Feature feature : Feature.PRODUCTION_FEATURES) {
      for (FeatureVersion level : feature.featureVersions()) {
        if (level.featureLevel() == 0 || level.featureLevel() > feature.latestProduction()) continue;
        out.printf(
            "feature %s %d from=%d needs=%d%n",
            feature.featureName(),
            level.featureLevel(),
            level.bootstrapMetadataVersion().featureLevel(),
            level.dependencies().getOrDefault(MetadataVersion.FEATURE_NAME, (short) 0));
      }
    }
  }

  static void printMetadataVersion(MetadataVersion v) {
    out.printf(
        "metadata.version %d %s changed=%b release=%d",
        v.featureLevel(), v.version(), v.didMetadataChange(),
        MetadataVersion.fromVersionString(v.shortVersion(), false).featureLevel());
    List.of(
            v.registerBrokerRecordVersion(),
            v.isControllerRegistrationSupported() ? v.registerControllerRecordVersion() : -1,
            v.partitionRecordVersion(),
            v.partitionChangeRecordVersion(),
            v.isMigrationSupported(),
            v.isScramSupported(),
            !v.isLeaderEpochBumpRequiredOnIsrShrink(),
            v.isMetadataTransactionSupported(),
            v.isDelegationTokenSupported(),
            v.isControllerRegistrationSupported(),
            v.isDirectoryAssignmentSupported(),
            v.isElrSupported(),
            v.isCordonedLogDirsSupported(),
            v.isCidrAclSupported(),
            v.isControllerUnregistrationSupported())
        .forEach(fact -> out.print(" " + fact));
    for (Feature feature : Feature.PRODUCTION_FEATURES) {
      out.printf(" %s=%d", feature.featureName(), feature.defaultLevel(v));
    }
    out.println();
  }
}
