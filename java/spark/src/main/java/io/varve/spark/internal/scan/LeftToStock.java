package io.varve.spark.internal.scan;

import java.util.Optional;

/** Says why Varve can't read something exactly as stock would. */
public final class LeftToStock extends Exception {
  private static final long serialVersionUID = 1L;

  public LeftToStock(String reason) {
    super(reason, null, false, false);
  }

  public static void unless(boolean supported, String reason) throws LeftToStock {
    if (!supported) {
      throw new LeftToStock(reason);
    }
  }

  public static void ifPresent(Optional<String> reason) throws LeftToStock {
    if (reason.isPresent()) {
      throw new LeftToStock(reason.get());
    }
  }
}
