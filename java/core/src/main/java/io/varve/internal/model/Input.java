package io.varve.internal.model;

/** How a column's values become Variants. */
public enum Input {
  /** The values are Variants already. */
  BINARY,
  /** Each value is a string that is parsed as JSON. */
  JSON,
  /** Each value keeps its Arrow type, so a string stays a string. */
  TYPED
}
