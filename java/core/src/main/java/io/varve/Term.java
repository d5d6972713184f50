package io.varve;

import io.varve.internal.model.Expr;
import io.varve.internal.model.Expr.ColumnRef;
import io.varve.internal.model.Form;
import io.varve.internal.model.Mode;
import io.varve.internal.model.TermSpec;
import java.io.Serializable;
import java.util.Objects;

/** Something to select or to filter on: a column, or a path in a Variant column. Immutable. */
@Api
public final class Term implements Serializable {
  private static final long serialVersionUID = 2L;

  private final TermSpec spec;

  @Internal
  public Term(TermSpec spec) {
    this.spec = spec;
  }

  /**
   * Refers to a whole column. A field of a struct is named with dots, as in {@code address.city}.
   */
  public static Term column(String name) {
    ColumnRef column = new ColumnRef(Objects.requireNonNull(name, "name"), null);
    return new TermSpec(new Expr.Whole(column)).term();
  }

  /** Refers to a whole column, or to a field of a struct, by its field id. */
  public static Term column(int fieldId) {
    return new TermSpec(new Expr.Whole(new ColumnRef(null, fieldId))).term();
  }

  /** Refers to a path in a Variant column, cast to a type as in Spark's {@code try_variant_get}. */
  public static Term path(String column, String path, ValueType type) {
    return column(column).get(path, type);
  }

  /** Refers to each row's zero-based position in its file. */
  public static Term rowPosition() {
    return new TermSpec(new Expr.Position()).term();
  }

  /**
   * Refers to a path in this Variant column, such as {@code $.items[0]['unit price']}. The result
   * is null where the value is missing, is a Variant null or can't be cast. Each {@code [*]}, as in
   * {@code $.items[*].qty}, gives a list that has the rest of the path for every element. The list
   * is null where there is no array.
   */
  public Term get(String path, ValueType type) {
    if (!(spec.expr() instanceof Expr.Whole whole)) {
      throw new IllegalArgumentException("Only a column has paths, and " + this + " is not one");
    }
    Objects.requireNonNull(path, "path");
    Objects.requireNonNull(type, "type");
    return spec.with(new Expr.Cast(whole.column(), path, type)).term();
  }

  /** Makes a failed cast throw a {@link BadRowException}, as in Spark's {@code variant_get}. */
  public Term strict() {
    return spec.with(Mode.STRICT).term();
  }

  /**
   * Returns a term for a Variant column that holds this path's value where the cast fails, and null
   * elsewhere. It lets an engine raise the cast's error only for a row that it really uses.
   */
  public Term failures() {
    return spec.with(Mode.FAILURES).term();
  }

  /**
   * Asks for a string path as an Arrow dictionary with 32-bit indexes, which avoids copying
   * repeated strings.
   */
  public Term dictionaryEncoded() {
    return spec.with(Form.DICTIONARY).term();
  }

  /**
   * Asks for a Variant as the file stores it, including its {@code typed_value}. The Arrow type
   * then depends on the file, so the table readers refuse such a term.
   */
  public Term stillShredded() {
    return spec.with(Form.SHREDDED).term();
  }

  /** Names the output column. The default is the column's name, or the path. */
  public Term as(String name) {
    return spec.as(name).term();
  }

  @Internal
  public TermSpec spec() {
    return spec;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Term that && spec.equals(that.spec);
  }

  @Override
  public int hashCode() {
    return spec.hashCode();
  }

  @Override
  public String toString() {
    return spec.toString();
  }
}
