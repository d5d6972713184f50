package io.varve.internal.model;

/** What a filter does. Equality is {@code IN} with one value. */
public enum Op {
  IN,
  LT,
  LE,
  GT,
  GE,
  STARTS_WITH,
  ENDS_WITH,
  CONTAINS,
  /** SQL's LIKE, with a backslash as the escape character. */
  LIKE,
  IS_NULL,
  AND,
  OR,
  NOT,
  /** Tests whether the child filter holds for at least one element of an array. */
  ANY
}
