package io.varve;

import java.io.Closeable;
import java.io.IOException;

/** A file in the host's storage. It is read only on the thread that calls the reader. */
@Api
public interface RandomAccessInput extends Closeable {
  /** The file's length in bytes. */
  long length() throws IOException;

  /** Reads exactly {@code length} bytes from {@code position} into the start of {@code buffer}. */
  void readFully(long position, byte[] buffer, int length) throws IOException;

  /** What to call the file in error messages. */
  String name();
}
