package io.varve;

import io.varve.internal.model.Derived;
import io.varve.internal.model.Form;
import io.varve.internal.model.Mode;
import io.varve.internal.model.PartialAggregate;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Something to select or to filter on: a column, or a path in a Variant column. Immutable. */
@Api
public final class Term implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String column;
  private final Integer fieldId;
  private final String path;
  private final ValueType type;
  private final Mode mode;
  private final Form form;
  private final String name;
  private final Derived derived;

  @SuppressWarnings("serial") // It is one of the JDK's immutable lists.
  private final List<Term> members;

  private final PartialAggregate fold;

  private Term(
      String column,
      Integer fieldId,
      String path,
      ValueType type,
      Mode mode,
      Form form,
      String name,
      Derived derived,
      List<Term> members,
      PartialAggregate fold) {
    this.column = column;
    this.fieldId = fieldId;
    this.path = path;
    this.type = type;
    this.mode = mode;
    this.form = form;
    this.name = name;
    this.derived = derived;
    this.members = members;
    this.fold = fold;
  }

  /** A whole column. A field of a struct has dots: {@code address.city}. */
  public static Term column(String name) {
    return new Term(
        Objects.requireNonNull(name, "name"),
        null,
        null,
        null,
        Mode.TRY,
        Form.PLAIN,
        null,
        null,
        List.of(),
        null);
  }

  /** A whole column, or a field of a struct, by its field id. */
  public static Term column(int fieldId) {
    return new Term(null, fieldId, null, null, Mode.TRY, Form.PLAIN, null, null, List.of(), null);
  }

  /** A path in a Variant column, as in Spark's {@code try_variant_get}. */
  public static Term path(String column, String path, ValueType type) {
    return column(column).get(path, type);
  }

  /** Each row's position in its file, from 0. */
  public static Term rowPosition() {
    return new Term(null, null, null, null, Mode.TRY, Form.PLAIN, null, null, List.of(), null);
  }

  /**
   * A path in this Variant column, such as {@code $.items[0]['unit price']}. A value that is
   * missing, is a Variant null or can't be cast gives null. Each {@code [*]} gives a list, with the
   * rest of the path for every element: {@code $.items[*].qty}. The list is null where there is no
   * array.
   */
  public Term get(String path, ValueType type) {
    if (this.path != null || readsPosition()) {
      throw new IllegalArgumentException("Only a column has paths, and " + this + " is not one");
    }
    return new Term(
        column,
        fieldId,
        Objects.requireNonNull(path, "path"),
        Objects.requireNonNull(type, "type"),
        mode,
        form,
        name,
        derived,
        members,
        fold);
  }

  /** Makes a failed cast a {@link BadRowException}, as in Spark's {@code variant_get}. */
  public Term strict() {
    return with(Mode.STRICT);
  }

  /**
   * A Variant column that has this path's value where its cast fails, and null elsewhere. With it,
   * an engine raises an error only for a row that it uses.
   */
  public Term failures() {
    return with(Mode.FAILURES);
  }

  /** Returns a string path as a dictionary with 32-bit indexes, which saves copying strings. */
  public Term dictionaryEncoded() {
    return new Term(
        column, fieldId, path, type, mode, Form.DICTIONARY, name, derived, members, fold);
  }

  /**
   * Returns a Variant as the file has it, with its {@code typed_value}. The Arrow type then depends
   * on the file, so table readers refuse this.
   */
  public Term stillShredded() {
    return new Term(column, fieldId, path, type, mode, Form.SHREDDED, name, derived, members, fold);
  }

  /** Names the output column. The default is the column's name, or the path. */
  public Term as(String name) {
    return new Term(column, fieldId, path, type, mode, form, name, derived, members, fold);
  }

  @Internal
  public Term with(Mode newMode) {
    return new Term(column, fieldId, path, type, newMode, form, name, derived, members, fold);
  }

  @Internal
  public Term with(Form newForm) {
    return new Term(column, fieldId, path, type, mode, newForm, name, derived, members, fold);
  }

  /** The paths of {@code newMembers} start at each element, and their columns mean nothing. */
  @Internal
  public Term derive(Derived result, List<Term> newMembers) {
    return new Term(
        column, fieldId, path, type, mode, form, name, result, List.copyOf(newMembers), fold);
  }

  @Internal
  public Term with(PartialAggregate newFold) {
    return new Term(column, fieldId, path, type, mode, form, name, derived, members, newFold);
  }

  /** Null unless rows may be folded. */
  @Internal
  public PartialAggregate aggregate() {
    return fold;
  }

  /** Null for a cast. */
  @Internal
  public Derived derived() {
    return derived;
  }

  @Internal
  public List<Term> members() {
    return members;
  }

  /** The same, of the column that has this name. */
  @Internal
  public Term in(String newColumn) {
    return new Term(newColumn, null, path, type, mode, form, name, derived, members, fold);
  }

  @Internal
  public boolean readsPosition() {
    return column == null && fieldId == null;
  }

  /** Null where the column is given by its id, and for the position. */
  @Internal
  public String column() {
    return column;
  }

  @Internal
  public Integer fieldId() {
    return fieldId;
  }

  /** As it was written. Null for the column itself, and then so is the type. */
  @Internal
  public String path() {
    return path;
  }

  @Internal
  public ValueType type() {
    return type;
  }

  @Internal
  public Mode mode() {
    return mode;
  }

  @Internal
  public Form form() {
    return form;
  }

  @Internal
  public String name() {
    return name;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Term that && parts().equals(that.parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return Arrays.asList(column, fieldId, path, type, mode, form, name, derived, members, fold);
  }

  @Override
  public String toString() {
    String source = column != null ? column : fieldId != null ? "#" + fieldId : "_pos";
    String suffix = mode == Mode.TRY ? "" : " " + mode.name().toLowerCase(Locale.ROOT);
    String result =
        derived == null
            ? "" + type
            : derived.name().toLowerCase(Locale.ROOT) + (members.isEmpty() ? "" : members);
    String text =
        path == null
            ? source
            : (source.isEmpty() ? "" : source + ":") + path + "::" + result + suffix;
    if (fold != null) {
      return fold.describe(text);
    }
    return form == Form.LOWER || form == Form.UPPER
        ? form.name().toLowerCase(Locale.ROOT) + "(" + text + ")"
        : text;
  }
}
