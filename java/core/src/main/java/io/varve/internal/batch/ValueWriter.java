package io.varve.internal.batch;

/**
 * Copies a host's values into one Arrow vector. Indexes must be written in ascending order, and an
 * index that is skipped is null.
 */
public interface ValueWriter {
  /** Copies a value that is not null, and returns its approximate size in bytes. */
  long write(int index, Object value);
}
