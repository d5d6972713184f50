package io.varve.internal.advice;

import io.varve.internal.scan.FileLayout.PathLayout;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How one Variant column is stored, summed over the files' footers. */
public final class ColumnLayout {
  public static final String ROOT = "$";
  public static final String UNTYPED = "variant";

  /** The totals of one path, over the files that have columns for it. */
  public static final class PathTotals {
    public final String path;
    public final Map<String, Integer> filesByType = new LinkedHashMap<>();
    public long bytes;
    public long total;
    public long typed;
    public long fallback;
    // Whether the counts are complete. It is false once a file has left out its statistics.
    public boolean counted = true;

    private PathTotals(String path) {
      this.path = path;
    }

    private void add(PathLayout layout) {
      filesByType.merge(layout.type(), 1, Integer::sum);
      bytes += layout.bytes();
      total += layout.total();
      typed += layout.typed() == null ? 0 : layout.typed();
      fallback += layout.fallback() == null ? 0 : layout.fallback();
      counted &= layout.fallback() != null && (layout.typed() != null || !isScalar(layout.type()));
    }

    public int files() {
      return filesByType.values().stream().mapToInt(Integer::intValue).sum();
    }

    public boolean isContainer() {
      return filesByType.containsKey("object") || filesByType.containsKey("array");
    }

    public boolean isScalarEverywhere() {
      return filesByType.keySet().stream().allMatch(ColumnLayout::isScalar);
    }
  }

  private final Map<String, PathTotals> paths = new LinkedHashMap<>();

  public static boolean isScalar(String type) {
    return !List.of("object", "array", UNTYPED).contains(type);
  }

  /** Whether every file that has the column gives a path a typed leaf. */
  public boolean isShredded(String path) {
    PathTotals totals = paths.get(path);
    return totals != null && totals.files() == files() && totals.isScalarEverywhere();
  }

  Optional<PathTotals> path(String path) {
    return Optional.ofNullable(paths.get(path));
  }

  void add(PathLayout layout) {
    paths.computeIfAbsent(layout.path(), PathTotals::new).add(layout);
  }

  public Collection<PathTotals> paths() {
    return paths.values();
  }

  /** The number of files that have the column. */
  public int files() {
    return paths.get(ROOT).files();
  }

  public long bytes() {
    return paths.values().stream().mapToLong(path -> path.bytes).sum();
  }

  public long shreddedLeaves() {
    return paths.values().stream()
        .filter(path -> path.filesByType.keySet().stream().anyMatch(ColumnLayout::isScalar))
        .count();
  }
}
