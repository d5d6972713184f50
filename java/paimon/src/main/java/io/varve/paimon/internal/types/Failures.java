package io.varve.paimon.internal.types;

import io.varve.VarveException;
import java.io.IOException;
import java.util.concurrent.Callable;

/** Unwraps failures, which Paimon wraps once for each layer and thread that they pass through. */
public final class Failures {
  private Failures() {}

  /** Runs Paimon's code, and throws what the storage or native code threw beneath it. */
  public static <T> T unwrapping(Callable<T> paimon) throws IOException {
    try {
      return paimon.call();
    } catch (Exception e) {
      throw original(e);
    }
  }

  /**
   * Finds the original failure. It throws that if it is unchecked, and otherwise returns it for the
   * caller to throw.
   */
  public static IOException original(Exception failure) {
    IOException found = null;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof VarveException own) {
        throw own;
      } else if (cause instanceof IOException io && (found == null || isWrapper(found))) {
        found = io;
      }
    }
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    } else if (found == null && failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    return found == null ? new IOException(failure) : found;
  }

  private static boolean isWrapper(IOException failure) {
    return failure.getClass() == IOException.class && failure.getCause() != null;
  }
}
