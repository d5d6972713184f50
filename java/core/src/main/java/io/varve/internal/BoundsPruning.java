package io.varve.internal;

import java.util.List;
import java.util.Map;

/** Decides from a file's Variant bounds whether a filter can match, as it is for a row group. */
public final class BoundsPruning {
  /**
   * Every value of a path, but for missing ones and Variant nulls, has one type and is within these
   * bounds. Each is an encoded Variant primitive, and {@code upper} may be null.
   */
  public record Bounds(TermSpec term, byte[] lower, byte[] upper) {}

  private BoundsPruning() {}

  /** False only if no row can pass. A term without bounds may have any value. */
  public static boolean mightMatch(RequestSpec request, List<Bounds> bounds) {
    return request.filter() == null
        || bounds.isEmpty()
        || Boolean.FALSE.equals(request.pruning())
        || Native.command(
            "mightMatch",
            Map.of("request", request.withSelect(null), "bounds", bounds),
            Boolean.class);
  }
}
