package io.varve.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.VarveException;
import io.varve.internal.advice.StoredTable.File;
import io.varve.internal.advice.StoredTable.Rewritten;
import io.varve.internal.batch.Syntax;
import io.varve.internal.host.Closing;
import io.varve.internal.host.Notices;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Expr;
import io.varve.internal.scan.FileLayout;
import io.varve.internal.scan.FileLayout.PathLayout;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Gives a table the advised properties, and rewrites the files that lack what those ask for.
 *
 * <p>Apart from layout, a table holds after a call what it would have held without it. Every group
 * is planned, and so can be refused, before anything is written. Each is read from one snapshot,
 * and passes a {@link Verification} before its {@link Commit}. The properties change only when the
 * first groups have passed.
 */
public final class Optimizer {
  /** This many footers are enough to describe a table. */
  private static final int SURVEYED_FOOTERS = 256;

  private static final String SORTED_BY = " sorted by ";

  /** The services that an engine or the command provides to the optimizer. */
  public interface Host {
    /** The table as it is now. */
    StoredTable load() throws IOException;

    void setProperties(Map<String, String> properties) throws IOException;

    /** How many rewrites can run at once. */
    int workers();

    /**
     * Runs the rewrites, and returns their results in the same order. There may be many more
     * rewrites than workers.
     */
    List<Serializable> run(List<StoredTable.Work> works) throws IOException;

    /**
     * Runs a commit. A host whose catalog doesn't serialize commits overrides this to take a lock.
     */
    default void commit(Commit commit) throws IOException {
      commit.run();
    }

    /** Reports that {@code bytes} of the {@code total} bytes to rewrite are done. */
    default void progress(long bytes, long total) {}
  }

  /**
   * What a call asks for.
   *
   * @param wanted whether a file may be rewritten, by its name
   * @param sortBy the sort keys, separated by commas, or null
   * @param writersStopped whether the caller states that nothing else writes to the table
   */
  public record Request(
      Collection<PathUse> uses, Predicate<String> wanted, String sortBy, boolean writersStopped) {}

  /**
   * What was done.
   *
   * @param conflicting the number of files that were not replaced, since another writer changed
   *     them meanwhile
   */
  public record Result(
      Map<String, String> changed, int rewritten, long rewrittenBytes, int conflicting) {}

  private Optimizer() {}

  /** The facts of each Variant column that can be shredded. */
  public static Map<String, List<PathFacts>> facts(StoredTable table, Collection<PathUse> uses)
      throws IOException {
    return facts(table, survey(table), uses);
  }

  private static Survey survey(StoredTable table) throws IOException {
    List<Source.Opener> files =
        table.files(null).stream().map(File::parquet).filter(Objects::nonNull).toList();
    return Survey.of(table.columns(), files, SURVEYED_FOOTERS);
  }

  private static Map<String, List<PathFacts>> facts(
      StoredTable table, Survey survey, Collection<PathUse> uses) throws IOException {
    Map<String, List<PathFacts>> facts = new LinkedHashMap<>();
    for (String column : Survey.variants(table.columns())) {
      facts.put(column, survey.facts(column, uses));
    }
    return facts;
  }

  /** Applies the advice for a request's uses. */
  public static Result run(Host host, Request request) throws IOException {
    StoredTable before = host.load();
    List<String> columns = Survey.variants(before.columns());
    if (columns.isEmpty()) {
      throw new VarveException("The table has no Variant column to shred");
    }
    Survey survey = survey(before);
    List<SortBy> keys =
        request.sortBy() == null ? List.of() : SortBy.parse(request.sortBy(), before, survey);
    Map<String, String> changed = advised(before, facts(before, survey, request.uses()), keys);
    StoredTable table = before.with(changed);
    StoredTable.RewriteOptions rewriteOptions =
        new StoredTable.RewriteOptions(stamp(table, columns, keys), keys);
    table.checkRewrite(rewriteOptions, request.writersStopped());
    List<File> all = table.files(null);
    Set<String> chosen =
        all.parallelStream()
            .filter(file -> request.wanted().test(file.name()) && table.isRewritable(file))
            .filter(file -> gains(file, table, columns, rewriteOptions))
            .map(File::name)
            .collect(Collectors.toSet());
    // A sort clusters better the more rows it covers, so its groups aren't made smaller to occupy
    // the workers.
    boolean sorts = !keys.isEmpty() || table.hasSortOrder();
    return rewrite(
        host,
        table,
        Groups.of(table, all, chosen, sorts ? 1 : host.workers()),
        rewriteOptions,
        changed);
  }

  /** The properties to change. */
  private static Map<String, String> advised(
      StoredTable table, Map<String, List<PathFacts>> facts, List<SortBy> keys) {
    Map<String, String> changed = new TreeMap<>(table.shreddingProperties());
    facts.forEach(
        (column, paths) -> {
          Advice advice = Advice.of(column, paths);
          // Advice from the data alone applies only to a column with no pins yet. Otherwise each
          // call would add more.
          boolean isSettled =
              paths.stream().allMatch(it -> it.use() == null)
                  && !Syntax.shreddedPaths(table.pinned(column)).isEmpty();
          List<Advice.Item> pins = new ArrayList<>();
          for (SortBy key : keys) {
            if (key.term().spec().expr() instanceof Expr.Cast cast
                && cast.column().name().equals(column)) {
              pins.add(new Advice.Item(cast.path(), cast.type().toString(), ""));
            }
          }
          pins.addAll(isSettled ? List.of() : advice.pins());
          changed.putAll(
              new Advice(column, pins, isSettled ? List.of() : advice.bloomFilters(), null)
                  .properties(table.properties(), table.pinned(column)));
        });
    changed
        .entrySet()
        .removeIf(
            it -> meansTheSame(it.getKey(), table.properties().get(it.getKey()), it.getValue()));
    return changed;
  }

  /**
   * Whether a property already has the advised value, in any spelling. The stamp is a hash of the
   * properties' text, so respelling one would make every optimized file look out of date.
   */
  private static boolean meansTheSame(String key, String current, String advised) {
    if (current == null) {
      return false;
    } else if (key.startsWith(Settings.BLOOM_FILTER_PREFIX)) {
      return Set.copyOf(Syntax.paths(current)).equals(Set.copyOf(Syntax.paths(advised)));
    } else if (key.startsWith(Settings.SHRED_PREFIX) && current.endsWith("*")) {
      return Syntax.shreddedPaths(current).equals(Syntax.shreddedPaths(advised));
    }
    return current.equals(advised);
  }

  private static String stamp(StoredTable table, List<String> columns, List<SortBy> keys) {
    String settings =
        columns.stream()
            .map(
                column ->
                    List.of(
                        table.pinned(column),
                        table.properties().getOrDefault(Settings.BLOOM_FILTER_PREFIX + column, "")))
            .toList()
            .toString();
    return UUID.nameUUIDFromBytes(settings.getBytes(UTF_8))
        + keys.stream().map(key -> SORTED_BY + key).collect(Collectors.joining());
  }

  private static boolean gains(
      File file,
      StoredTable table,
      List<String> columns,
      StoredTable.RewriteOptions rewriteOptions) {
    if (file.parquet() == null) {
      return true;
    }
    FileLayout stored;
    try {
      stored = FileLayout.read(file.parquet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!stored.misreadLeaves().isEmpty()) {
      return true;
    }
    // A file with the current stamp is done, even if the format couldn't follow some pins or its
    // values had nothing to shred. A file that is sorted by more keys is sorted by the first of
    // them too.
    if ((stored.footer().get(Settings.STAMP) + SORTED_BY)
        .startsWith(rewriteOptions.stamp() + SORTED_BY)) {
      return false;
    }
    return !rewriteOptions.sortBy().isEmpty()
        || columns.stream().anyMatch(column -> lacksAny(stored, table, column));
  }

  private static boolean lacksAny(FileLayout file, StoredTable table, String column) {
    Map<String, PathLayout> paths =
        file.paths().stream()
            .filter(path -> Survey.columnOf(path, table.columns()).equals(column))
            .collect(Collectors.toMap(PathLayout::path, path -> path, (first, second) -> first));
    if (paths.isEmpty()) {
      return false;
    }
    return paths.get(ColumnLayout.ROOT).type().equals(ColumnLayout.UNTYPED)
        || Syntax.shreddedPaths(table.pinned(column)).stream()
            .anyMatch(
                pin ->
                    !paths.containsKey(pin.path())
                        || !paths.get(pin.path()).type().equals(pin.type().toString()))
        || Syntax.paths(table.properties().getOrDefault(Settings.BLOOM_FILTER_PREFIX + column, ""))
            .stream()
            .anyMatch(
                path ->
                    !paths.containsKey(path)
                        || (!paths.get(path).hasBloomFilter()
                            && !Objects.equals(paths.get(path).typed(), 0L)));
  }

  private static Result rewrite(
      Host host,
      StoredTable table,
      List<List<File>> groups,
      StoredTable.RewriteOptions rewriteOptions,
      Map<String, String> changed)
      throws IOException {
    List<StoredTable.Work> works =
        groups.stream()
            .map(files -> unlessKeysWouldMove(table.rewrite(files, rewriteOptions)))
            .toList();
    List<File> replaced = new ArrayList<>();
    List<File> conflicting = new ArrayList<>();
    long total = groups.stream().mapToLong(Groups::bytes).sum();
    int start = 0;
    do {
      int end = Groups.endOfCommit(groups, start, host.workers());
      List<Rewritten> rewritten = new ArrayList<>();
      if (end > start) {
        host.progress(Groups.bytes(replaced) + Groups.bytes(conflicting), total);
        List<Serializable> results = host.run(works.subList(start, end));
        for (int i = 0; i < results.size(); i++) {
          List<File> old = groups.get(start + i);
          if (results.get(i) instanceof KeyOrderException reason) {
            Notices.warn(
                "optimize leaves the group of "
                    + old.get(0).name()
                    + " as it is. "
                    + reason.getMessage());
          } else {
            rewritten.add(new Rewritten(old, results.get(i)));
          }
        }
      }
      // The properties are set before the first commit, since stock needs them to read a shredded
      // file.
      if (start == 0 && !changed.isEmpty()) {
        setProperties(host, changed, () -> rewritten.forEach(table::discard));
      }
      if (!rewritten.isEmpty()) {
        Commit commit = new Commit(table, rewritten);
        host.commit(commit);
        replaced.addAll(commit.replaced());
        conflicting.addAll(commit.conflicting());
      }
      start = end;
    } while (start < groups.size());
    return new Result(changed, replaced.size(), Groups.bytes(replaced), conflicting.size());
  }

  /** One such row must not stop the other groups, so its exception becomes the work's result. */
  private static StoredTable.Work unlessKeysWouldMove(StoredTable.Work work) {
    return () -> {
      try {
        return work.run();
      } catch (KeyOrderException e) {
        return e;
      }
    };
  }

  private static void setProperties(Host host, Map<String, String> changed, Runnable ifFailed)
      throws IOException {
    try {
      host.setProperties(changed);
    } catch (IOException | RuntimeException e) {
      Closing.after(e, ifFailed::run);
      throw e;
    }
  }
}
