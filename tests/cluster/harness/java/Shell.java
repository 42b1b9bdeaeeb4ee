import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.metadata.util.BatchFileReader;
import org.apache.kafka.shell.command.Commands;
import org.apache.kafka.shell.node.RootShellNode;
import org.apache.kafka.shell.state.MetadataShellState;

/**
 * One command of Kafka's metadata shell, on the snapshot that the first argument names. The shell's
 * own main() does not wait for its loader's thread, so on a busy machine it shows an empty cluster.
 */
public class Shell {
  public static void main(String[] arguments) throws Exception {
    var delta = new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
    try (var reader = new BatchFileReader.Builder().setPath(arguments[0]).build()) {
      while (reader.hasNext()) {
        var next = reader.next();
        if (!next.isControl()) next.batch().forEach(record -> delta.replay(record.message()));
      }
    }
    var state = new MetadataShellState();
    state.setRoot(new RootShellNode(delta.apply(MetadataProvenance.EMPTY)));
    var out = new PrintWriter(System.out);
    List<String> words = List.of(arguments).subList(1, arguments.length);
    new Commands(true).parseCommand(words).run(Optional.empty(), out, state);
    out.flush();
  }
}
