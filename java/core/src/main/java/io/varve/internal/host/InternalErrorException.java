package io.varve.internal.host;

import io.varve.VarveException;

/**
 * A fault of Varve's own, such as a panic. It says nothing about the file, so stock may read it.
 */
public final class InternalErrorException extends VarveException {
  private static final long serialVersionUID = 1L;

  // Native code calls this with a message that already has the prefix.
  private InternalErrorException(String message) {
    super(message);
    Activity.INTERNAL_ERROR.set(message);
  }

  public static InternalErrorException of(String what) {
    return new InternalErrorException("internal error in Varve: " + what);
  }
}
