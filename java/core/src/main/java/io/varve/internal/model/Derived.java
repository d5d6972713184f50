package io.varve.internal.model;

/** What a term computes from the value at its path, instead of casting it to a scalar. */
public enum Derived {
  /** The text of Spark's {@code to_json}. */
  JSON,
  /** The text of Spark's {@code schema_of_variant}. */
  SCHEMA,
  /**
   * The Variant itself, for a query that merges schemas. It may be null instead if earlier rows of
   * the scan already had each of its paths and types.
   */
  NEW_SCHEMA,
  /** An array, as a list whose elements are given by the term's single member. */
  LIST,
  /** An object, as a map whose values are given by the term's single member. */
  MAP,
  /** An object, as a struct with a field for each of the term's members. */
  STRUCT,
  /** An array, as a list of structs that hold {@code pos}, {@code key} and the term's members. */
  ELEMENTS,
  /** A list of structs like {@link #ELEMENTS}, made from either an array or an object. */
  EXPLODE
}
