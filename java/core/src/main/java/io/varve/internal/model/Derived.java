package io.varve.internal.model;

/** What a term makes of the value at its path, in place of a cast to a scalar. */
public enum Derived {
  /** The text of Spark's {@code to_json}. */
  JSON,
  /** The text of Spark's {@code schema_of_variant}. */
  SCHEMA,
  /** The value, and maybe null where earlier rows of the scan had each of its paths and types. */
  NEW_SCHEMA,
  /** An array as the list of the term's one member. */
  LIST,
  /** An object as a map to the term's one member. */
  MAP,
  /** An object as the struct of the members. */
  STRUCT,
  /** An array as a list of structs: {@code pos}, {@code key} and the members. */
  ELEMENTS,
  /** The same, of an array or an object. */
  EXPLODE
}
