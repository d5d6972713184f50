package io.varve.internal;

/** Cleans up after a failure without hiding it. */
public final class Closing {
  private Closing() {}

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
