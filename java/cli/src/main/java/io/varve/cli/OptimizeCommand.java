package io.varve.cli;

import io.varve.cli.console.CommandException;
import io.varve.cli.console.Console;
import io.varve.cli.console.Progress;
import io.varve.cli.console.Text;
import io.varve.cli.query.Conditions;
import io.varve.cli.table.Shape;
import io.varve.cli.table.Target;
import io.varve.cli.table.Targets;
import io.varve.internal.advice.Commit;
import io.varve.internal.advice.Optimizer;
import io.varve.internal.advice.PathUse;
import io.varve.internal.advice.StoredTable;
import io.varve.internal.batch.Syntax;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "optimize",
    customSynopsis = "varve optimize TARGET [FLAGS]",
    description = {
      "Shred a table in place, as 'varve inspect' advises.",
      "It sets the properties and rewrites the files that would gain, and commits as it goes.",
      ""
    },
    sortOptions = false)
final class OptimizeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "TARGET", description = "iceberg:DIR or paimon:DIR.")
  String name;

  @Option(
      names = "--pin",
      paramLabel = "PATHS",
      description = "The paths that your queries read, with commas. Their types are found.")
  List<String> pins = new ArrayList<>();

  @Option(
      names = "--lookup",
      paramLabel = "PATHS",
      description = "Those that they look up by equality, which may get bloom filters.")
  List<String> lookups = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description = "Rewrite only the files that may match this condition on ordinary columns.")
  String where;

  @Option(
      names = "--sort-by",
      paramLabel = "KEYS",
      description = "Sort each rewrite by columns and paths, with commas. DESC may follow each.")
  String sortBy;

  @Option(
      names = "--branch",
      paramLabel = "NAME",
      description = "Rewrite this branch of the table, and not main.")
  String branch;

  @Option(
      names = "--writers-stopped",
      description =
          "State that nothing else writes to the table. A Paimon table with buckets and deletion"
              + " vectors needs that.")
  boolean writersStopped;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Run N rewrites at once. The default is one for each core.")
  int threads = Runtime.getRuntime().availableProcessors();

  @Mixin CatalogFlag catalog;

  private final Console console;

  OptimizeCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (threads < 1) {
      throw CommandException.misuse("--threads must be at least 1, not " + threads, null);
    }
    try (Target target = catalog.open(name)) {
      Shape shape = Targets.existing(target);
      Predicate<String> wanted = file -> true;
      if (where != null) {
        wanted =
            target.stored(branch).files(Conditions.parse(where, shape, false)).stream()
                    .map(StoredTable.File::name)
                    .collect(Collectors.toSet())
                ::contains;
      }
      Optimizer.Result done;
      try (Progress progress = new Progress(console)) {
        done =
            Optimizer.run(
                new Threads(target, branch, threads, progress),
                new Optimizer.Request(uses(shape), wanted, sortBy, writersStopped));
      }
      for (Map.Entry<String, String> property : done.changed().entrySet()) {
        console.print("Set " + property.getKey() + " to " + property.getValue());
      }
      if (done.rewritten() + done.conflicting() == 0) {
        console.print("No file of " + target + " would gain from a rewrite.");
      } else {
        console.print(
            "Rewrote "
                + Text.count(done.rewritten(), "file")
                + " of "
                + target
                + ", "
                + Text.bytes(done.rewrittenBytes())
                + ".");
      }
      if (done.conflicting() > 0) {
        throw CommandException.failure(
            "Another writer changed " + Text.count(done.conflicting(), "file") + " meanwhile",
            "Run the command again for those.");
      }
    }
    return 0;
  }

  /**
   * Turns the flags' paths into recorded uses, as if queries had read them in each Variant column
   * that has them.
   */
  private List<PathUse> uses(Shape shape) {
    List<PathUse> uses = new ArrayList<>();
    for (String column : shape.variantColumns()) {
      pins.forEach(
          list ->
              Syntax.paths(list)
                  .forEach(path -> uses.add(new PathUse(column, path, Set.of(), 1, 0, 0, 0))));
      lookups.forEach(
          list ->
              Syntax.paths(list)
                  .forEach(path -> uses.add(new PathUse(column, path, Set.of(), 0, 1, 1, 0))));
    }
    return uses;
  }

  private record Threads(Target target, String branch, int workers, Progress bar)
      implements Optimizer.Host {
    @Override
    public StoredTable load() throws IOException {
      return target.stored(branch);
    }

    @Override
    public void setProperties(Map<String, String> properties) throws IOException {
      target.exclusively(() -> target.setProperties(branch, properties));
    }

    @Override
    public List<Serializable> run(List<StoredTable.Work> works) throws IOException {
      ExecutorService pool = Executors.newFixedThreadPool(workers);
      try {
        List<Serializable> written = new ArrayList<>();
        for (Future<Serializable> work :
            pool.invokeAll(works.stream().<Callable<Serializable>>map(it -> it::run).toList())) {
          written.add(work.get());
        }
        return written;
      } catch (ExecutionException | InterruptedException e) {
        throw new IOException("A rewrite failed. What was committed before it stays", e.getCause());
      } finally {
        pool.shutdown();
      }
    }

    @Override
    public void commit(Commit commit) throws IOException {
      target.exclusively(commit::run);
    }

    @Override
    public void progress(long bytes, long total) {
      bar.show(Text.bytes(bytes) + " of " + Text.bytes(total), (double) bytes / total);
    }
  }
}
