package io.varve.internal.host;

import io.varve.VarveException;
import java.util.Map;

/** What every reader does before it gives a file on which native code failed to stock. */
public final class HandOver {
  private HandOver() {}

  /**
   * Says why, with no value from the table. Throws if a checksum failed, since stock might return
   * the changed bytes, and in strict mode.
   */
  public static void announce(VarveException failure, Map<String, String> tableProperties) {
    if (failure instanceof CorruptFileException) {
      throw failure;
    }
    Notices.fallBack(Redacted.messageOf(failure), tableProperties);
  }
}
