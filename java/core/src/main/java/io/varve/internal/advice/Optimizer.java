package io.varve.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.Term;
import io.varve.ValueType;
import io.varve.VarveException;
import io.varve.internal.advice.StoredTable.File;
import io.varve.internal.batch.Syntax;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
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
import java.util.stream.Stream;

/** Gives a table the advised properties, and rewrites the files that lack what those ask for. */
public final class Optimizer {
  /** So many footers tell enough of a table. */
  private static final int SURVEYED_FOOTERS = 256;

  /** What an engine or the command does for it. */
  public interface Host {
    /** The table as it is now. */
    StoredTable load() throws IOException;

    void setProperties(Map<String, String> properties) throws IOException;

    /** How many works run at once. */
    int workers();

    List<Serializable> run(List<StoredTable.Work> works) throws IOException;

    default boolean commit(StoredTable.Rewrite rewrite, Serializable written) throws IOException {
      return rewrite.commit(written);
    }

    /** Of the bytes to rewrite, so many are done. */
    default void progress(long bytes, long total) {}
  }

  /**
   * What was done.
   *
   * @param conflicting the files that are left, since another writer changed them meanwhile
   */
  public record Result(
      Map<String, String> changed, int rewritten, long rewrittenBytes, int conflicting) {}

  private Optimizer() {}

  /** The facts of each Variant column that can be shredded. */
  public static Map<String, List<PathFacts>> facts(StoredTable table, Collection<PathUse> uses)
      throws IOException {
    List<Source.Opener> files =
        table.files(null).stream().map(File::parquet).filter(Objects::nonNull).toList();
    Survey survey = Survey.of(table.columns(), files, SURVEYED_FOOTERS);
    Map<String, List<PathFacts>> facts = new LinkedHashMap<>();
    for (String column : variants(table.columns(), "")) {
      facts.put(column, survey.facts(column, uses));
    }
    return facts;
  }

  private static List<String> variants(List<Column> columns, String prefix) {
    return columns.stream()
        .flatMap(
            column ->
                column.type() == ColumnType.Plain.STRUCT
                    ? variants(column.children(), prefix + column.name() + ".").stream()
                    : Stream.of(prefix + column.name())
                        .filter(name -> column.type() == ColumnType.Plain.VARIANT))
        .toList();
  }

  /**
   * Applies the advice for these uses.
   *
   * @param wanted whether a file may be rewritten, by its name
   * @param sortBy a path, with its column and a colon before it if there are several. May be null
   */
  public static Result run(
      Host host, Collection<PathUse> uses, Predicate<String> wanted, String sortBy)
      throws IOException {
    StoredTable before = host.load();
    Map<String, List<PathFacts>> facts = facts(before, uses);
    if (facts.isEmpty()) {
      throw new VarveException("The table has no Variant column to shred");
    }
    Term key = sortBy == null ? null : sortKey(sortBy, before, facts.keySet());
    Map<String, String> changed = new TreeMap<>(before.shreddingProperties());
    facts.forEach(
        (column, paths) -> {
          Advice advice = Advice.of(column, paths);
          // Advice from the data alone is for a table that has none: else each call would add more.
          boolean isSettled =
              paths.stream().allMatch(it -> it.use() == null)
                  && !Syntax.shreddedPaths(before.pinned(column)).isEmpty();
          List<Advice.Item> pins = new ArrayList<>(isSettled ? List.of() : advice.pins());
          if (key != null && key.column().equals(column)) {
            pins.add(0, new Advice.Item(key.path(), key.type().toString(), ""));
          }
          changed.putAll(
              new Advice(column, pins, isSettled ? List.of() : advice.bloomFilters(), null)
                  .properties(before.properties(), before.pinned(column)));
        });
    changed.entrySet().removeIf(it -> it.getValue().equals(before.properties().get(it.getKey())));
    // What the format would refuse, it refuses before anything is changed.
    before.rewrite(List.of(), new StoredTable.Layout("", key));
    if (!changed.isEmpty()) {
      host.setProperties(changed);
    }
    StoredTable table = host.load();
    StoredTable.Layout layout = new StoredTable.Layout(stamp(table, facts.keySet(), key), key);
    List<File> files =
        table.files(null).parallelStream()
            .filter(file -> wanted.test(file.name()) && gains(file, table, facts.keySet(), layout))
            .toList();
    return rewrite(
        host,
        table,
        groups(files, table.targetBytes(), key == null ? host.workers() : 1),
        layout,
        changed);
  }

  private static Term sortKey(String text, StoredTable table, Set<String> columns)
      throws IOException {
    int colon = text.startsWith("$") ? -1 : text.indexOf(":$");
    String column = colon < 0 ? columns.iterator().next() : text.substring(0, colon);
    if (!columns.contains(column) || (colon < 0 && columns.size() > 1)) {
      throw new VarveException(
          "Name the column to sort by, as in '"
              + column
              + ":$.a'. The Variant columns are "
              + columns);
    }
    List<String> paths = Syntax.paths(text.substring(colon + 1));
    PathUse use = new PathUse(column, paths.isEmpty() ? "$" : paths.get(0), Set.of(), 0, 0, 0, 0);
    return facts(table, List.of(use)).get(column).stream()
        .filter(it -> it.path().equals(use.path()) && paths.size() == 1)
        .filter(it -> it.type() != null && ColumnLayout.isScalar(it.type()) && !it.isInArray())
        .map(it -> Term.path(column, it.path(), ValueType.parse(it.type())))
        .findFirst()
        .orElseThrow(
            () ->
                new VarveException(
                    "Can't sort by "
                        + text
                        + ": it must be one path outside arrays at which rows have a scalar"));
  }

  private static String stamp(StoredTable table, Set<String> columns, Term sortBy) {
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
        + (sortBy == null ? "" : " sorted by " + sortBy);
  }

  private static boolean gains(
      File file, StoredTable table, Set<String> columns, StoredTable.Layout layout) {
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
    // A stamp also vouches for pins that the format couldn't follow, and for values with no shape.
    if (stored.footer().getOrDefault(Settings.STAMP, "").startsWith(layout.stamp())) {
      return false;
    }
    return layout.sortBy() != null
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

  /** Fills each up to the target, but gives every worker one if the files allow it. */
  private static List<List<File>> groups(List<File> files, long targetBytes, int workers) {
    long share = files.stream().mapToLong(File::bytes).sum() / workers;
    long enough =
        targetBytes == 0 ? Long.MAX_VALUE : Math.min(targetBytes, Math.max(share, 1 << 20));
    List<List<File>> groups = new ArrayList<>();
    for (List<File> alike :
        files.stream()
            .collect(Collectors.groupingBy(File::group, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      long bytes = enough;
      for (File file : alike) {
        if (bytes > enough - file.bytes() / 2 - 1) {
          groups.add(new ArrayList<>());
          bytes = 0;
        }
        groups.get(groups.size() - 1).add(file);
        bytes += file.bytes();
      }
    }
    return groups;
  }

  private static Result rewrite(
      Host host,
      StoredTable table,
      List<List<File>> groups,
      StoredTable.Layout layout,
      Map<String, String> changed)
      throws IOException {
    List<File> rewritten = new ArrayList<>();
    List<File> conflicting = new ArrayList<>();
    long total = groups.stream().mapToLong(Optimizer::bytes).sum();
    for (int start = 0; start < groups.size(); start += host.workers()) {
      host.progress(bytes(rewritten) + bytes(conflicting), total);
      List<List<File>> wave =
          groups.subList(start, Math.min(groups.size(), start + host.workers()));
      List<StoredTable.Rewrite> rewrites =
          wave.stream().map(files -> table.rewrite(files, layout)).toList();
      List<Serializable> written =
          host.run(rewrites.stream().map(StoredTable.Rewrite::work).toList());
      for (int i = 0; i < wave.size(); i++) {
        (host.commit(rewrites.get(i), written.get(i)) ? rewritten : conflicting)
            .addAll(wave.get(i));
      }
    }
    return new Result(changed, rewritten.size(), bytes(rewritten), conflicting.size());
  }

  private static long bytes(List<File> files) {
    return files.stream().mapToLong(File::bytes).sum();
  }
}
