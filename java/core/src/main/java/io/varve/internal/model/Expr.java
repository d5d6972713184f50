package io.varve.internal.model;

import io.varve.ValueType;
import java.io.Serializable;
import java.util.List;

/** What a term computes for each row. Native code has an enum with the same names. */
public sealed interface Expr extends Serializable {
  /** A column or a field of a struct, given either by its name or by its field id. */
  record ColumnRef(String name, Integer fieldId) implements Serializable {
    @Override
    public String toString() {
      return name != null ? name : "#" + fieldId;
    }
  }

  /** The row's position in its file. */
  record Position() implements Expr {}

  /** A whole column. */
  record Whole(ColumnRef column) implements Expr {}

  /** The value at a path in a Variant column, cast to a type. */
  record Cast(ColumnRef column, String path, ValueType type) implements Expr {}

  /**
   * A function of the value at a path in a Variant column. The paths of the members are relative to
   * each element, and their columns are ignored.
   */
  record Derive(ColumnRef column, String path, Derived function, List<TermSpec> members)
      implements Expr {}

  /** A string in lower or upper case. Only a filter can use it. */
  record ChangeCase(Expr input, boolean upper) implements Expr {}

  /** The column that is read, or null for the row's position. */
  default ColumnRef column() {
    return this instanceof ChangeCase change ? change.input().column() : null;
  }

  /** The path as the caller wrote it, or null if no path is read. */
  default String path() {
    return this instanceof ChangeCase change ? change.input().path() : null;
  }
}
