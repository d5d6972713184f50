package io.varve.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.jni.Wire;
import java.util.List;

/**
 * Rules rows out by a few columns, before a file's other columns are read. A scan may also return
 * rows that its judge never saw. Native code calls it, on the thread that asks for a batch.
 */
public interface RowFilter {
  /** What it is shown. */
  List<Term> terms();

  /** The term that its bound tests, or null. */
  Term bounded();

  /**
   * A bit for each row to keep, or null for all. The C Data structs are only lent for the call.
   *
   * @param again whether it has kept these rows once already
   */
  long[] keep(long arrayAddress, long schemaAddress, boolean again);

  /** What every row that it may still keep passes, or null. */
  Filter bound();

  default byte[] boundAsJson() {
    return Wire.write(bound());
  }
}
