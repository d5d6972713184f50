package io.varve.internal.host;

import java.util.stream.Stream;

/**
 * Carries a failure's message without the table values that it quotes, since a log must not show
 * those. It is attached to the failure as a suppressed exception.
 */
final class Redacted extends Exception {
  private static final long serialVersionUID = 1L;

  private Redacted(String message) {
    super(message, null, false, false);
  }

  // Called from native code.
  static void attach(Throwable failure, String withoutValues) {
    if (!withoutValues.equals(failure.getMessage())) {
      failure.addSuppressed(new Redacted(withoutValues));
    }
  }

  static String messageOf(Throwable failure) {
    return Stream.of(failure.getSuppressed())
        .filter(Redacted.class::isInstance)
        .findFirst()
        .orElse(failure)
        .getMessage();
  }
}
