package io.varve.tests.engines.optimize;

import static io.varve.tests.engines.optimize.ModelTable.BRANCH;
import static io.varve.tests.engines.optimize.ModelTable.MAIN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.host.Activity;
import io.varve.tests.engines.optimize.ModelTable.Change;
import io.varve.tests.engines.optimize.ModelTable.Outcome;
import io.varve.tests.stock.StockTables;
import io.varve.tests.support.Steps;
import io.varve.tests.support.Steps.Moment;
import io.varve.tests.support.Steps.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random tables are optimized by the command, which is held at a random step while another writer
 * reads or commits, and whose calls to storage may fail. A JVM without Varve must then read the
 * model's rows from every branch, with their old lineage and order.
 *
 * <p>{@code -Dvarve.rounds} gives the number of rounds. Each has a seed of its own, which counts up
 * from {@code -Dvarve.seed}.
 */
class OptimizeModelTest {
  private static final long SEED = Long.getLong("varve.seed", 1);
  private static final int ROUNDS = Integer.getInteger("varve.rounds", 60);

  private final Map<String, Integer> seen = new TreeMap<>();

  @Test
  void aTableHoldsWhatItWouldHaveHeldWithoutTheCall(@TempDir Path folder) throws Exception {
    List<Long> failed = new ArrayList<>();
    try (StockTables stock = new StockTables(folder)) {
      for (long seed = SEED; seed < SEED + ROUNDS; seed++) {
        // The first numbers of neighbouring seeds would be alike.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        Path warehouse = Files.createDirectory(folder.resolve("round" + seed));
        ModelTable table =
            random.nextInt(5) < 2
                ? IcebergModel.random(warehouse, random)
                : PaimonModel.random(warehouse, random);
        try {
          round(table, stock, random);
        } catch (Exception | AssertionError e) {
          System.out.printf("-Dvarve.seed=%d -Dvarve.rounds=1 fails: %s%n", seed, table.history);
          e.printStackTrace(System.out);
          failed.add(seed);
        }
        PathUtils.deleteDirectory(warehouse);
      }
    }
    System.out.println("In " + ROUNDS + " rounds of the model test: " + seen);
    assertThat(failed).as("the seeds that failed").isEmpty();
    if (ROUNDS >= 50) {
      assertThat(seen)
          .containsKeys("conflict", "failed", "rewrote", "unshredded", "writer refused");
    }
  }

  private void round(ModelTable table, StockTables stock, Random random) throws Exception {
    fill(table, random);
    String branch = table.branches.containsKey(BRANCH) && random.nextBoolean() ? BRANCH : MAIN;
    boolean unshreds = random.nextInt(3) == 0;
    if (unshreds) {
      Outcome shredded = table.optimize("--branch", branch, "--writers-stopped", "--pin", "n, k");
      assertThat(shredded.status()).as(shredded.text()).isZero();
      table.anyChange(branch).commit();
    }
    Map<String, List<StockTables.Row>> before = new HashMap<>();
    for (String name : table.branches.keySet()) {
      before.put(name, table.assertRows(stock, name));
    }
    table.touched.clear();
    table.filesOfWriters.clear();

    List<String> flags = flags(table, branch, unshreds, random);
    long shredded = shreddedFiles(table, branch);
    if (table.needsStoppedWriters()) {
      if (random.nextInt(4) == 0) {
        Object state = table.state();
        assertThat(table.optimize(flags.toArray(String[]::new)).text())
            .contains("buckets and deletion vectors");
        assertThat(table.state()).isEqualTo(state);
        count("refused");
      }
      flags.add("--writers-stopped");
    }
    if (random.nextInt(4) == 0) {
      Object state = table.state();
      Outcome planned =
          table.optimize(
              Stream.concat(flags.stream(), Stream.of("--dry-run")).toArray(String[]::new));
      assertThat(planned.status()).as(planned.text()).isZero();
      assertThat(table.state()).isEqualTo(state);
      count("dry run");
    }
    Outcome first = race(table, branch, flags, random);
    assertHolds(table, stock, before, branch);
    if (first.status() != 0) {
      assertThat(table.optimize(flags.toArray(String[]::new)).status()).as("again").isZero();
      assertHolds(table, stock, before, branch);
    }
    if (unshreds && shredded > 0 && !flags.contains("--where")) {
      assertThat(shreddedFiles(table, branch)).isZero();
      count("unshredded");
    }
  }

  /**
   * Leaves out the files of a writer that raced the call, since it may have read the table's
   * properties before they changed. A footer has its columns' names as plain text.
   */
  private static long shreddedFiles(ModelTable table, String branch) throws IOException {
    long count = 0;
    for (String file : table.files(branch)) {
      Path local = Path.of(new org.apache.hadoop.fs.Path(file).toUri().getPath());
      if (!table.filesOfWriters.contains(file)
          && Files.readString(local, ISO_8859_1).contains("typed_value")) {
        count++;
      }
    }
    return count;
  }

  private static void fill(ModelTable table, Random random) throws Exception {
    table.append(MAIN, table.newEvents()).commit();
    for (int left = 1 + random.nextInt(5); left > 0; left--) {
      if (!table.branches.containsKey(BRANCH) && random.nextInt(8) == 0) {
        table.createBranch();
      }
      boolean onBranch = table.branches.containsKey(BRANCH) && random.nextBoolean();
      table.anyChange(onBranch ? BRANCH : MAIN).commit();
    }
  }

  private static List<String> flags(
      ModelTable table, String branch, boolean unshreds, Random random) {
    List<String> flags =
        new ArrayList<>(List.of("--branch", branch, "--threads", "" + (1 + random.nextInt(2))));
    if (unshreds) {
      flags.add("--unshred");
    } else if (random.nextBoolean()) {
      flags.addAll(List.of("--pin", "n, price, items[].q"));
    }
    if (random.nextInt(4) == 0) {
      flags.addAll(List.of("--where", random.nextBoolean() ? "p = 1" : "id > 6"));
    }
    if (table.canSort() && random.nextInt(3) == 0) {
      flags.addAll(List.of("--sort-by", "c DESC, id"));
    }
    return flags;
  }

  /** The writer reads before the call or while it is held, and commits then or after the call. */
  private Outcome race(ModelTable table, String branch, List<String> flags, Random random)
      throws Exception {
    Moment hold = random.nextInt(5) == 0 ? null : moment(random);
    // A call that fails just after the other writer has had its turn is the hardest to judge.
    Moment fail =
        hold == null || random.nextInt(6) == 0
            ? moment(random)
            : random.nextInt(4) == 0 ? hold : null;
    Steps steps = new Steps(hold, fail);
    // Where writers must stop, only one that reads and commits in a pause can be kept safe.
    boolean mayOverlap = !table.needsStoppedWriters();
    boolean readsFirst = mayOverlap && random.nextInt(3) == 0;
    boolean commitsLast = mayOverlap && random.nextInt(3) == 0;
    table.history.add("hold at " + hold + ", fail at " + fail);
    List<Change> open = new ArrayList<>();
    if (readsFirst) {
      open.add(table.anyChange(branch));
    }
    long written = Activity.FILES_WRITTEN.sum();
    Outcome outcome =
        table.optimize(
            steps,
            () -> {
              count("held at " + hold.step());
              if (!readsFirst) {
                open.add(table.anyChange(branch));
              }
              if (!commitsLast) {
                commit(table, open.remove(0), readsFirst);
              }
              return null;
            },
            flags);
    for (Change change : open) {
      commit(table, change, true);
    }
    if (steps.hasFailed()) {
      count("fault at " + fail.step());
    }
    boolean conflicts = outcome.text().contains("Another writer changed");
    if (outcome.status() != 0 && !steps.hasFailed()) {
      // Iceberg's commit itself fails if a partition column is widened in the midst of it.
      boolean metSchemaChange =
          outcome.text().contains("A commit failed") && table.history.contains("evolve 1");
      assertThat((conflicts || metSchemaChange) && steps.held.isDone())
          .as("only a writer may keep it from a file")
          .isTrue();
    }
    if (outcome.text().matches("(?s).*Rewrote [1-9].*")) {
      assertThat(Activity.FILES_WRITTEN.sum() - written)
          .isGreaterThanOrEqualTo(steps.hasFailed() ? 0 : steps.written().size());
      count("rewrote");
    }
    count(conflicts ? "conflict" : outcome.status() == 0 ? "succeeded" : "failed");
    return outcome;
  }

  private static Moment moment(Random random) {
    List<Step> steps = List.of(Step.values());
    Step step = steps.get(random.nextInt(steps.size()));
    return new Moment(step, random.nextInt(step.times));
  }

  private void commit(ModelTable table, Change change, boolean mayBeStale) throws Exception {
    try {
      change.commit();
      count("writer committed");
    } catch (RuntimeException e) {
      if (!mayBeStale) {
        throw e;
      }
      table.history.add("the writer was refused");
      count("writer refused");
    }
  }

  private static void assertHolds(
      ModelTable table,
      StockTables stock,
      Map<String, List<StockTables.Row>> before,
      String changed)
      throws Exception {
    for (String branch : table.branches.keySet()) {
      List<StockTables.Row> after = table.assertRows(stock, branch);
      Map<String, String> lineage =
          before.get(branch).stream()
              .collect(Collectors.toMap(row -> row.values().get("id"), StockTables.Row::lineage));
      for (StockTables.Row row : after) {
        String id = row.values().get("id");
        if (!table.touched.contains(Long.valueOf(id))) {
          assertThat(row.lineage()).as("the lineage of " + id).isEqualTo(lineage.get(id));
        }
      }
      table.assertOrder(before.get(branch), after);
      if (!branch.equals(changed)) {
        assertThat(after.stream().map(StockTables.Row::place))
            .as("the files of another branch")
            .containsExactlyInAnyOrderElementsOf(
                before.get(branch).stream().map(StockTables.Row::place).toList());
      }
    }
  }

  private void count(String event) {
    seen.merge(event, 1, Integer::sum);
  }
}
