package io.varve.internal.host;

/** Passes a host's own exceptions through Varve's code. */
public final class Unchecked {
  private Unchecked() {}

  /** Throws a checked exception as it is, as Scala would: Spark acts on an exception's class. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
