package io.varve.internal.host;

import java.lang.ref.Cleaner;

/** Frees resources after a failure, or when a caller never closes them. */
public final class Closing {
  public static final Cleaner CLEANER = Cleaner.create();

  private Closing() {}

  /**
   * Closes a resource after a failure. An exception from closing is added to the failure as
   * suppressed, so that it doesn't hide it.
   */
  public static void after(Throwable failure, AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      if (e != failure) {
        failure.addSuppressed(e);
      }
    }
  }
}
