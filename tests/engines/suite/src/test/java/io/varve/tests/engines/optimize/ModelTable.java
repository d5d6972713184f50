package io.varve.tests.engines.optimize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.cli.Main;
import io.varve.cli.console.Console;
import io.varve.tests.stock.StockTables;
import io.varve.tests.support.Event;
import io.varve.tests.support.HeldDisk;
import io.varve.tests.support.Steps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** A real table that the format's own writers change, and the rows that it must then have. */
abstract class ModelTable {
  static final String MAIN = "main";
  static final String BRANCH = "x";

  /** A writer's change, which has read the table and written its files. */
  interface Change {
    /** Commits it, and changes the model unless the format throws. */
    void commit() throws Exception;
  }

  /** What the command printed, on either stream. */
  record Outcome(int status, String text) {}

  final Path warehouse;
  final Random random;
  final Map<String, Map<Long, Event>> branches = new TreeMap<>(Map.of(MAIN, new TreeMap<>()));

  /** The rows that a writer has written, which then have a new lineage and a new place. */
  final Set<Long> touched = new HashSet<>();

  /** The data files that the format's own writers have committed. */
  final Set<String> filesOfWriters = new HashSet<>();

  /** What was done, for the message of a failure. */
  final List<String> history = new ArrayList<>();

  private long nextId;

  ModelTable(Path warehouse, Random random) {
    this.warehouse = warehouse;
    this.random = random;
  }

  abstract Path folder();

  /** The properties of a catalog that reaches the table through {@link HeldDisk}. */
  abstract String catalog();

  /** Everything of the table that a refusal must leave as it is. */
  abstract Object state();

  abstract Change append(String branch, List<Event> events) throws Exception;

  abstract Change delete(String branch, Set<Long> ids) throws Exception;

  /** A random write, compaction or change of the schema. */
  abstract Change anyChange(String branch) throws Exception;

  abstract void createBranch();

  /** The locations of a branch's data files. */
  abstract List<String> files(String branch) throws IOException;

  /** Checks the order that the format promises, given the rows before and after a call. */
  abstract void assertOrder(List<StockTables.Row> before, List<StockTables.Row> after);

  boolean isIceberg() {
    return this instanceof IcebergModel;
  }

  boolean needsStoppedWriters() {
    return false;
  }

  boolean canSort() {
    return true;
  }

  List<Event> newEvents() {
    long first = nextId;
    nextId += 2 + random.nextInt(12);
    return LongStream.range(first, nextId).mapToObj(id -> Event.random(id, random)).toList();
  }

  Set<Long> someIds(String branch) {
    Set<Long> ids = new HashSet<>();
    int share = 1 + random.nextInt(8);
    branches.get(branch).keySet().stream()
        .filter(id -> random.nextInt(share) == 0)
        .forEach(ids::add);
    return ids;
  }

  List<Event> someUpdates(String branch) {
    return someIds(branch).stream().sorted().map(id -> Event.random(id, random)).toList();
  }

  /** A change that, once committed, has removed some rows and then added or replaced others. */
  Change change(
      String name, String branch, Collection<Long> removed, List<Event> added, Change commit) {
    history.add("prepare " + name + " on " + branch);
    return () -> {
      List<String> before = files(branch);
      commit.commit();
      files(branch).stream().filter(file -> !before.contains(file)).forEach(filesOfWriters::add);
      history.add("commit " + name);
      removed.forEach(branches.get(branch)::remove);
      for (Event event : added) {
        branches.get(branch).put(event.id(), event);
        touched.add(event.id());
      }
    };
  }

  List<StockTables.Row> read(StockTables stock, String branch) {
    return stock.read(isIceberg(), folder(), branch);
  }

  /** Returns the branch's rows, once they are seen to be the model's. */
  List<StockTables.Row> assertRows(StockTables stock, String branch) throws IOException {
    List<StockTables.Row> rows = read(stock, branch);
    assertThat(rows.stream().map(StockTables.Row::values))
        .as("the rows of " + branch)
        .containsExactlyInAnyOrderElementsOf(
            branches.get(branch).values().stream().map(Event::values).toList());
    return rows;
  }

  Outcome optimize(String... flags) throws Exception {
    return optimize(new Steps(), () -> null, List.of(flags));
  }

  /** Runs the command, and calls {@code meanwhile} if and while it is held. */
  Outcome optimize(Steps steps, Callable<?> meanwhile, List<String> flags) throws Exception {
    Path catalog = Files.writeString(warehouse.resolve("lake.properties"), catalog());
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "optimize",
                isIceberg() ? "iceberg:db.t" : "paimon:db.t",
                "--catalog",
                catalog.toString()));
    arguments.addAll(flags);
    history.add("optimize " + flags);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Console console =
        new Console(InputStream.nullInputStream(), text, new PrintStream(text, true, UTF_8), 0, 0);
    HeldDisk.steps = steps;
    CompletableFuture<Integer> status =
        CompletableFuture.supplyAsync(
            () -> Main.run(console, arguments.toArray(String[]::new)),
            task -> new Thread(task, "optimize").start());
    try {
      CompletableFuture.anyOf(status, steps.held).get(5, TimeUnit.MINUTES);
      if (steps.held.isDone()) {
        meanwhile.call();
      }
    } finally {
      steps.released.complete(null);
      status.get(5, TimeUnit.MINUTES);
    }
    history.add(text.toString(UTF_8));
    return new Outcome(status.get(), text.toString(UTF_8));
  }
}
