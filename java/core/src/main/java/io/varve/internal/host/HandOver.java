package io.varve.internal.host;

import io.varve.VarveException;
import java.util.Map;

/**
 * The step that every reader takes when native code fails on a file, before the stock reader takes
 * over.
 */
public final class HandOver {
  private HandOver() {}

  /**
   * Reports the fallback, without quoting any value from the table. It throws in strict mode, and
   * also if a checksum failed, since stock might return the corrupt bytes.
   */
  public static void announce(VarveException failure, Map<String, String> tableProperties) {
    if (failure instanceof CorruptFileException) {
      throw failure;
    }
    Notices.fallBack(Redacted.messageOf(failure), tableProperties);
  }
}
