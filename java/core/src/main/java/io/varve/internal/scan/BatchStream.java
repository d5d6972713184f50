package io.varve.internal.scan;

import io.varve.ReadProfile;
import java.io.Closeable;
import java.io.IOException;

/** The batches of one task, through C Data. */
public interface BatchStream extends Closeable {
  void exportSchema(long schemaAddress) throws IOException;

  /**
   * Returns the batch's rows, which are at most {@code limit}, or 0, with the struct untouched, at
   * the end.
   */
  int exportNext(long arrayAddress, long limit) throws IOException;

  /** Starts to fetch what the first batch needs. */
  default void fetchAhead() throws IOException {}

  ReadProfile profile();

  /**
   * The position in the file from which another reader can go on after a failure. It is negative
   * while only a part of some rows' partial aggregates is returned.
   */
  default long returnedUntil() {
    throw new UnsupportedOperationException("Only a native file has positions");
  }
}
