package io.varve.internal.host;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/**
 * Checks that a host, such as Spark or Iceberg, has every class and member that Varve calls. Varve
 * stays off in a version that lacks one.
 */
public final class Gate {
  private final String host;
  private final String supported;
  private final Callable<String> version;
  private final List<String> roots;
  private final Predicate<String> follow;
  private final Callable<List<String>> reflected;
  private SortedSet<String> missing;

  /**
   * Creates a gate for the code that is reachable from {@code roots}. Those classes are given by
   * name, so that none is loaded yet.
   *
   * @param supported the versions that work, for the message
   * @param follow returns false for Varve's classes that serve another host, which are not checked
   * @param reflected lists the missing ones among the members that are reached by reflection, which
   *     class files don't name. It is called only if everything else links
   */
  public Gate(
      String host,
      String supported,
      Callable<String> version,
      List<String> roots,
      Predicate<String> follow,
      Callable<List<String>> reflected) {
    this.host = host;
    this.supported = supported;
    this.version = version;
    this.roots = roots;
    this.follow = follow;
    this.reflected = reflected;
  }

  /** The classes and members that the host lacks. They are looked for once. */
  public synchronized SortedSet<String> missing() {
    if (missing == null) {
      missing = Linkage.missing(roots, follow);
      try {
        missing.addAll(missing.isEmpty() ? reflected.call() : List.of());
      } catch (Exception | LinkageError e) {
        missing.add(e.toString());
      }
    }
    return missing;
  }

  /** The reason why Varve can't run in this host, or empty if it can. */
  public Optional<String> obstacle() {
    return missing().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Varve works with %1$s %2$s, and this is %1$s %3$s, which lacks %4$s"
                .formatted(host, supported, versionFound(), missing().first()));
  }

  /** Whether Varve can run in the host. If it can't, this reports the fallback to stock. */
  public boolean admits() {
    obstacle().ifPresent(reason -> Notices.fallBack(reason, Map.of()));
    return missing().isEmpty();
  }

  private String versionFound() {
    try {
      return Objects.requireNonNull(version.call());
    } catch (Exception | LinkageError e) {
      return "of an unknown version";
    }
  }
}
