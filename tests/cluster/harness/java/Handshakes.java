import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.*;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.*;
import javax.net.ssl.*;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/**
 * Shows each chain on stdin to a TLS engine that Kafka has configured, and prints a list with why
 * the handshake failed, or with null.
 */
public class Handshakes {
  private static final Map<JsonNode, DefaultSslEngineFactory> factories = new HashMap<>();

  public static void main(String[] args) throws Exception {
    var objections = new ArrayList<String>();
    for (JsonNode trial : Agent.JSON.readTree(System.in)) {
      try {
        shakeHands(trial);
        objections.add(null);
      } catch (SSLException | RuntimeException | java.security.cert.CertificateException refusal) {
        objections.add(refusal.toString());
      }
    }
    factories.clear();
    System.out.print(Agent.JSON.writeValueAsString(objections));
  }

  private static void shakeHands(JsonNode trial) throws Exception {
    var kafka = factories.computeIfAbsent(trial.get("settings"), Handshakes::configure);
    String host = trial.get("host").textValue(); // Null if the chain is a client's.
    SSLEngine judge =
        host == null
            ? kafka.createServerSslEngine("peer", 0)
            : kafka.createClientSslEngine(host, 0, "https");
    var context = SSLContext.getInstance("TLS");
    var peer = new Peer(trial.get("key").asText(), trial.get("chain").asText());
    context.init(new KeyManager[] {peer}, new TrustManager[] {peer}, null);
    SSLEngine shower = context.createSSLEngine();
    shower.setUseClientMode(host == null);

    judge.beginHandshake();
    shower.beginHandshake();
    ByteBuffer toJudge = ByteBuffer.allocate(1 << 17);
    ByteBuffer toShower = ByteBuffer.allocate(1 << 17);
    while (advance(judge, toJudge, toShower) | advance(shower, toShower, toJudge)) {}
    if (!judge.getSession().isValid()) throw new SSLException("the handshake stalled");
  }

  private static boolean advance(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws Exception {
    switch (engine.getHandshakeStatus()) {
      case NEED_TASK:
        engine.getDelegatedTask().run();
        return true;
      case NEED_WRAP:
        return engine.wrap(ByteBuffer.allocate(0), out).bytesProduced() > 0;
      case NEED_UNWRAP:
        int taken = engine.unwrap(in.flip(), ByteBuffer.allocate(1 << 15)).bytesConsumed();
        in.compact();
        return taken > 0;
      default:
        return false;
    }
  }

  private static DefaultSslEngineFactory configure(JsonNode settings) {
    Map<?, ?> given = Agent.JSON.convertValue(settings, Map.class);
    var configs = new HashMap<>(new ConfigDef().withClientSslSupport().parse(given));
    configs.put("ssl.client.auth", "required");
    var factory = new DefaultSslEngineFactory();
    factory.configure(configs);
    return factory;
  }

  /** Shows its chain as it is, whatever the other end asks for, and judges nothing. */
  private static class Peer extends X509ExtendedKeyManager implements X509TrustManager {
    private final X509Certificate[] chain;
    private final PrivateKey key;

    Peer(String keyFile, String chainFile) throws Exception {
      try (InputStream in = Files.newInputStream(Path.of(chainFile))) {
        var certificates = CertificateFactory.getInstance("X.509").generateCertificates(in);
        chain = certificates.toArray(X509Certificate[]::new);
      }
      String text = Files.readString(Path.of(keyFile)).replaceAll("-----.*-----", "");
      var encoded = new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(text));
      key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm()).generatePrivate(encoded);
    }

    public X509Certificate[] getCertificateChain(String alias) { return chain; }
    public PrivateKey getPrivateKey(String alias) { return key; }
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) { return "own"; }
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) { return "own"; }
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) { return null; }
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) { return null; }
    public String[] getClientAliases(String type, Principal[] issuers) { return null; }
    public String[] getServerAliases(String type, Principal[] issuers) { return null; }
    public void checkClientTrusted(X509Certificate[] shown, String type) {}
    public void checkServerTrusted(X509Certificate[] shown, String type) {}
    public X509Certificate[] getAcceptedIssuers() { return new X509Certificate[0]; }
  }
}
