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
 * Kafka's metadata shell, for `--snapshot FILE COMMAND...`. The shell's own main() races with the
 * threads that load the file, so it may show an empty cluster or wait for ever.
 */
public class Shell {
  public static void main(String[] arguments) throws Exception {
    var delta = new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
    try (var reader = new BatchFileReader.Builder().setPath(arguments[1]).build()) {
      while (reader.hasNext()) {
        var next = reader.next();
        if (!next.isControl()) next.batch().forEach(record -> delta.replay(record.message()));
      }
    }
    var state = new MetadataShellState();
    state.setRoot(new RootShellNode(delta.apply(MetadataProvenance.EMPTY)));
    var out = new PrintWriter(System.out);
    List<String> words = List.of(arguments).subList(2, arguments.length);
    new Commands(true).parseCommand(words).run(Optional.empty(), out, state);
    out.flush();
  }
}
