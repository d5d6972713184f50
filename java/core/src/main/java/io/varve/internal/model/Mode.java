package io.varve.internal.model;

/** What a term gives where its cast fails. */
public enum Mode {
  /** The result is null. */
  TRY,
  /** The read fails with an error. */
  STRICT,
  /**
   * The result is a Variant column that holds the value where the cast fails, and null where it
   * works.
   */
  FAILURES,
  /**
   * Nothing is cast. The result is a boolean that is true where the path exists, even if its value
   * is a Variant null.
   */
  PRESENT
}
