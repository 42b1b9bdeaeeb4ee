import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs the main method of a Kafka tool here, which saves starting a JVM for it. */
class Tools {
  private static final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

  private static class Exited extends Error {
    final int status;

    Exited(int status, String message) {
      super(message);
      this.status = status;
    }
  }

  /** Once and for good, because Scala keeps the first System.out that it sees. */
  static void captureOutput() {
    System.setOut(new PrintStream(stdout, true));
    System.setErr(new PrintStream(stderr, true));
    Exit.setExitProcedure(
        (status, message) -> {
          throw new Exited(status, message);
        });
  }

  static Map<String, Object> run(String main, String[] arguments) throws Exception {
    stdout.reset();
    stderr.reset();
    int status = 0;
    try {
      Class.forName(main).getMethod("main", String[].class).invoke(null, (Object) arguments);
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Exited exited) {
        status = exited.status;
      } else {
        thrown.getCause().printStackTrace();
        status = 1;
      }
    }
    return Map.of("status", status, "stdout", stdout.toString(), "stderr", stderr.toString());
  }
}
