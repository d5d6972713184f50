package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.Specs;
import io.varve.internal.TermSpec;
import java.util.Objects;

/** Something to select or to filter on: a column, or a path in a Variant column. Immutable. */
@Api
public final class Term extends Facade<TermSpec> {
  private Term(TermSpec spec) {
    super(spec);
  }

  /** A whole column. A field of a struct has dots: {@code address.city}. */
  public static Term column(String name) {
    return new Term(TermSpec.column(Objects.requireNonNull(name, "name"), null));
  }

  /** A whole column, or a field of a struct, by its field id. */
  public static Term column(int fieldId) {
    return new Term(TermSpec.column(null, fieldId));
  }

  /** A path in a Variant column, as in Spark's {@code try_variant_get}. */
  public static Term path(String column, String path, ValueType type) {
    return column(column).get(path, type);
  }

  /** Each row's position in its file, from 0. */
  public static Term rowPosition() {
    return new Term(TermSpec.ROW_POSITION);
  }

  /**
   * A path in this Variant column, such as {@code $.items[0]['unit price']}. A value that is
   * missing, is a Variant null or can't be cast gives null.
   */
  public Term get(String path, ValueType type) {
    return new Term(Specs.of(this).get(Objects.requireNonNull(path, "path"), type.toString()));
  }

  /** Makes a failed cast a {@link BadRowException}, as in Spark's {@code variant_get}. */
  public Term strict() {
    return new Term(Specs.of(this).withMode(TermSpec.STRICT));
  }

  /**
   * A Variant column that has this path's value where its cast fails, and null elsewhere. With it,
   * an engine raises an error only for a row that it uses.
   */
  public Term failures() {
    return new Term(Specs.of(this).withMode(TermSpec.FAILURES));
  }

  /** Returns a string path as a dictionary with 32-bit indexes, which saves copying strings. */
  public Term dictionaryEncoded() {
    return new Term(Specs.of(this).withForm(TermSpec.DICTIONARY));
  }

  /**
   * Returns a Variant as the file has it, with its {@code typed_value}. The Arrow type then depends
   * on the file, so table readers refuse this.
   */
  public Term stillShredded() {
    return new Term(Specs.of(this).withForm(TermSpec.SHREDDED));
  }

  /** Names the output column. The default is the column's name, or the path. */
  public Term as(String name) {
    return new Term(Specs.of(this).withName(name));
  }
}
