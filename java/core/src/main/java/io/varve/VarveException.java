package io.varve;

/**
 * Thrown for bad input, a damaged file or a missing native library. The message says what went
 * wrong and where.
 */
@Api
public class VarveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception with a message. */
  public VarveException(String message) {
    super(message);
  }

  /** Creates an exception with a message and a cause. */
  public VarveException(String message, Throwable cause) {
    super(message, cause);
  }
}
