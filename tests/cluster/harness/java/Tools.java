import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.consumer.ConsoleConsumer;

/** Runs the main method of a Kafka tool here, which saves starting a JVM for it. */
class Tools {
  private static final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private static final Map<String, ClassLoader> olderReleases = new HashMap<>();
  private static final List<Runnable> shutdownHooks = new ArrayList<>();

  private static Output exited;

  record Output(int status, String stdout, String stderr) {
    Output(int status) {
      this(status, Tools.stdout.toString(), Tools.stderr.toString());
    }
  }

  /** The first exit counts: some tools catch what is thrown here, and exit again. */
  private static void exit(int status, String message) {
    if (exited == null) exited = new Output(status);
    throw new Error(message);
  }

  /** Once and for good, because Scala keeps the first System.out that it sees. */
  static void captureOutput() {
    System.setOut(
        new PrintStream(stdout, true) {
          @Override
          public void close() {} // The shell closes it.
        });
    System.setErr(new PrintStream(stderr, true));
    Exit.setExitProcedure(Tools::exit);
    Exit.setShutdownHookAdder((name, hook) -> shutdownHooks.add(hook));
  }

  /** The tool comes from the folder of jars, or from our own class path if that is null. */
  static Output run(String jars, String main, String[] arguments, String stdin) throws Exception {
    ClassLoader loader = jars == null ? Tools.class.getClassLoader() : olderRelease(jars);
    Thread.currentThread().setContextClassLoader(loader);
    stdout.reset();
    stderr.reset();
    exited = null;
    System.setIn(new ByteArrayInputStream(stdin.getBytes()));
    Field consumed = ConsoleConsumer.class.getDeclaredField("messageCount");
    consumed.setAccessible(true);
    consumed.setInt(null, 0); // Or --max-messages would count those of earlier runs.
    try {
      loader.loadClass(main).getMethod("main", String[].class).invoke(null, (Object) arguments);
    } catch (InvocationTargetException thrown) {
      thrown.getCause().printStackTrace();
      if (exited == null) exited = new Output(1);
    } finally {
      // The console producer sends its last batch from one.
      while (!shutdownHooks.isEmpty()) shutdownHooks.remove(0).run();
      Thread.currentThread().setContextClassLoader(Tools.class.getClassLoader());
    }
    return exited == null ? new Output(0) : exited;
  }

  private static ClassLoader olderRelease(String jars) throws Exception {
    if (olderReleases.containsKey(jars)) return olderReleases.get(jars);
    var urls = new ArrayList<URL>();
    for (File jar : new File(jars).listFiles()) urls.add(jar.toURI().toURL());
    var loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());

    Class<?> procedure = loader.loadClass("org.apache.kafka.common.utils.Exit$Procedure");
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          exit((int) arguments[0], (String) arguments[1]);
          return null;
        };
    Object proxy = java.lang.reflect.Proxy.newProxyInstance(loader, new Class<?>[] {procedure}, handler);
    procedure.getEnclosingClass().getMethod("setExitProcedure", procedure).invoke(null, proxy);
    olderReleases.put(jars, loader);
    return loader;
  }
}
