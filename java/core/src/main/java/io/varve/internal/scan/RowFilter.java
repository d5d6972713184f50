package io.varve.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.jni.Wire;
import java.util.List;

/**
 * An engine's filter for late materialization: it drops rows by looking at a few columns, before
 * the file's other columns are read. A scan may also return rows that this filter never saw. Native
 * code calls it on the thread that asks for a batch.
 */
public interface RowFilter {
  /** The columns of the batches that are passed to {@link #keep}. */
  List<Term> terms();

  /** The term that {@link #bound} tests, or null if there is never a bound. */
  Term bounded();

  /**
   * Returns a bitmap of the rows to keep, or null to keep all. The C Data structs are valid only
   * during the call.
   *
   * @param again whether an earlier call has already kept these rows
   */
  long[] keep(long arrayAddress, long schemaAddress, boolean again);

  /**
   * Returns a condition that holds for every row that this filter may still keep, such as the
   * current threshold of a top-N, or null if there is none. The reader prunes by it.
   */
  Filter bound();

  default byte[] boundAsJson() {
    return Wire.write(bound());
  }
}
