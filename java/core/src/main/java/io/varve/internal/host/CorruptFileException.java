package io.varve.internal.host;

import io.varve.VarveException;

/**
 * Thrown when a checksum proves that a file is corrupt. No other reader may try the file, since it
 * might return the corrupt bytes.
 */
public final class CorruptFileException extends VarveException {
  private static final long serialVersionUID = 1L;

  // Called from native code too.
  public CorruptFileException(String message) {
    super(message);
  }
}
