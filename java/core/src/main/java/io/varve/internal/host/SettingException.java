package io.varve.internal.host;

import io.varve.VarveException;

/**
 * An error that follows from one of the user's settings: a bad value, or a fallback in strict mode.
 * It must reach the user, so nothing answers it by falling back to stock.
 */
public final class SettingException extends VarveException {
  private static final long serialVersionUID = 1L;

  public SettingException(String message) {
    super(message);
  }

  public SettingException(String message, Throwable cause) {
    super(message, cause);
  }
}
