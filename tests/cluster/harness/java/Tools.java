import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs the main method of a Kafka tool here, which saves starting a JVM for it. */
class Tools {
  private static final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private static final Map<String, ClassLoader> olderReleases = new HashMap<>();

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

  /** The tool comes from the folder of jars, or from our own class path if that is null. */
  static Map<String, Object> run(String jars, String main, String[] arguments) throws Exception {
    ClassLoader loader = jars == null ? Tools.class.getClassLoader() : olderRelease(jars);
    Thread.currentThread().setContextClassLoader(loader);
    stdout.reset();
    stderr.reset();
    int status = 0;
    try {
      loader.loadClass(main).getMethod("main", String[].class).invoke(null, (Object) arguments);
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Exited exited) {
        status = exited.status;
      } else {
        thrown.getCause().printStackTrace();
        status = 1;
      }
    } finally {
      Thread.currentThread().setContextClassLoader(Tools.class.getClassLoader());
    }
    return Map.of("status", status, "stdout", stdout.toString(), "stderr", stderr.toString());
  }

  private static ClassLoader olderRelease(String jars) throws Exception {
    if (olderReleases.containsKey(jars)) return olderReleases.get(jars);
    var urls = new ArrayList<URL>();
    for (File jar : new File(jars).listFiles()) urls.add(jar.toURI().toURL());
    var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());

    Class<?> procedure = loader.loadClass("org.apache.kafka.common.utils.Exit$Procedure");
    InvocationHandler exit =
        (proxy, method, arguments) -> {
          throw new Exited((int) arguments[0], (String) arguments[1]);
        };
    Object proxy = java.lang.reflect.Proxy.newProxyInstance(loader, new Class<?>[] {procedure}, exit);
    procedure.getEnclosingClass().getMethod("setExitProcedure", procedure).invoke(null, proxy);
    olderReleases.put(jars, loader);
    return loader;
  }
}
