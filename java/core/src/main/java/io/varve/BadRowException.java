package io.varve;

/**
 * Thrown when one row can't be stored or cast, because of invalid JSON, a malformed Variant or a
 * failed strict cast.
 */
@Api
public final class BadRowException extends VarveException {
  private static final long serialVersionUID = 1L;

  private final long row;
  private final String reason;

  // Called from native code.
  BadRowException(String message, long row, String reason) {
    super(message);
    this.row = row;
    this.reason = reason;
  }

  /**
   * Returns the row's zero-based position in the batch that was passed, or in the file that was
   * read.
   */
  public long row() {
    return row;
  }

  /** Returns what is wrong with the row, without saying where the row is. */
  public String reason() {
    return reason;
  }
}
