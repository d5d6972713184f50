package io.varve;

import java.io.Closeable;
import java.io.IOException;

/**
 * A file in storage that the caller provides. It is read only on the thread that calls the reader,
 * unless {@link #isConcurrent} returns true.
 */
@Api
public interface RandomAccessInput extends Closeable {
  /** The file's length in bytes. */
  long length() throws IOException;

  /** Reads exactly {@code length} bytes from {@code position} into the start of {@code buffer}. */
  void readFully(long position, byte[] buffer, int length) throws IOException;

  /** The name that error messages use for the file. */
  String name();

  /**
   * Whether several threads may call {@link #readFully} at once, so that a reader can fetch ahead.
   */
  default boolean isConcurrent() {
    return false;
  }
}
