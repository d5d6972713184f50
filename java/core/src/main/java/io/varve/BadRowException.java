package io.varve;

/** One row can't be stored or cast: invalid JSON, a malformed Variant, a failed strict cast. */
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

  /** The row, from 0: in the batch that was passed, or in the file that was read. */
  public long row() {
    return row;
  }

  /** What is wrong with the row, without its place. */
  public String reason() {
    return reason;
  }
}
