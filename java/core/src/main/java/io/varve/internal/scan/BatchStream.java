package io.varve.internal.scan;

import io.varve.ReadProfile;
import java.io.Closeable;
import java.io.IOException;

/** The batches of one task, exported through the Arrow C Data Interface. */
public interface BatchStream extends Closeable {
  void exportSchema(long schemaAddress) throws IOException;

  /**
   * Exports the next batch and returns its number of rows, which is at most {@code limit}. At the
   * end, it returns 0 and leaves the struct untouched.
   */
  int exportNext(long arrayAddress, long limit) throws IOException;

  /** Starts to fetch what the first batch needs. */
  default void fetchAhead() throws IOException {}

  ReadProfile profile();

  /**
   * The row position in the file at which another reader can resume after a failure. It is negative
   * while there is no such position, because the partial aggregates of some rows have been only
   * partly returned.
   */
  default long returnedUntil() {
    throw new UnsupportedOperationException("Only a native file has positions");
  }
}
