package io.varve.spark.internal.scan;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The Variant columns for which a scan returns {@link RowReference}s.
 *
 * @param seed for {@link RowReference#keyOf}
 */
public record ReferencedColumns(List<String> names, long seed) implements Serializable {
  static final ReferencedColumns NONE = new ReferencedColumns(List.of(), 0);

  /** Has a split supply the references, in place of those columns. */
  FileSplit addTo(FileSplit split) {
    if (names.isEmpty()) {
      return split;
    }
    FileSplit.Origin origin = split.origin();
    Map<String, FileSplit.Supplied> supplied = new HashMap<>(split.supplied());
    FileSplit.Supplied reference =
        new FileSplit.Reference(RowReference.keyOf(origin.location(), seed), origin.start());
    names.forEach(name -> supplied.put(name, reference));
    return new FileSplit(split.task(), supplied, origin, split.onStart());
  }

  /** For EXPLAIN. */
  String describe() {
    return names.isEmpty() ? "" : ", left to the writer=" + names;
  }
}
