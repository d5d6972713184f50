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

  private final PartialAggregate aggregate;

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
      PartialAggregate aggregate) {
    this.column = column;
    this.fieldId = fieldId;
    this.path = path;
    this.type = type;
    this.mode = mode;
    this.form = form;
    this.name = name;
    this.derived = derived;
    this.members = members;
    this.aggregate = aggregate;
  }

  /**
   * Refers to a whole column. A field of a struct is named with dots, as in {@code address.city}.
   */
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

  /** Refers to a whole column, or to a field of a struct, by its field id. */
  public static Term column(int fieldId) {
    return new Term(null, fieldId, null, null, Mode.TRY, Form.PLAIN, null, null, List.of(), null);
  }

  /** Refers to a path in a Variant column, cast to a type as in Spark's {@code try_variant_get}. */
  public static Term path(String column, String path, ValueType type) {
    return column(column).get(path, type);
  }

  /** Refers to each row's zero-based position in its file. */
  public static Term rowPosition() {
    return new Term(null, null, null, null, Mode.TRY, Form.PLAIN, null, null, List.of(), null);
  }

  /**
   * Refers to a path in this Variant column, such as {@code $.items[0]['unit price']}. The result
   * is null where the value is missing, is a Variant null or can't be cast. Each {@code [*]}, as in
   * {@code $.items[*].qty}, gives a list that has the rest of the path for every element. The list
   * is null where there is no array.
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
        aggregate);
  }

  /** Makes a failed cast throw a {@link BadRowException}, as in Spark's {@code variant_get}. */
  public Term strict() {
    return with(Mode.STRICT);
  }

  /**
   * Returns a term for a Variant column that holds this path's value where the cast fails, and null
   * elsewhere. It lets an engine raise the cast's error only for a row that it really uses.
   */
  public Term failures() {
    return with(Mode.FAILURES);
  }

  /**
   * Asks for a string path as an Arrow dictionary with 32-bit indexes, which avoids copying
   * repeated strings.
   */
  public Term dictionaryEncoded() {
    return new Term(
        column, fieldId, path, type, mode, Form.DICTIONARY, name, derived, members, aggregate);
  }

  /**
   * Asks for a Variant as the file stores it, including its {@code typed_value}. The Arrow type
   * then depends on the file, so the table readers refuse such a term.
   */
  public Term stillShredded() {
    return new Term(
        column, fieldId, path, type, mode, Form.SHREDDED, name, derived, members, aggregate);
  }

  /** Names the output column. The default is the column's name, or the path. */
  public Term as(String name) {
    return new Term(column, fieldId, path, type, mode, form, name, derived, members, aggregate);
  }

  @Internal
  public Term with(Mode newMode) {
    return new Term(column, fieldId, path, type, newMode, form, name, derived, members, aggregate);
  }

  @Internal
  public Term with(Form newForm) {
    return new Term(column, fieldId, path, type, mode, newForm, name, derived, members, aggregate);
  }

  /**
   * Returns a term that gives {@code result} instead of a cast. The paths of {@code newMembers} are
   * relative to each element, and their column names are ignored.
   */
  @Internal
  public Term derive(Derived result, List<Term> newMembers) {
    return new Term(
        column, fieldId, path, type, mode, form, name, result, List.copyOf(newMembers), aggregate);
  }

  @Internal
  public Term with(PartialAggregate newAggregate) {
    return new Term(column, fieldId, path, type, mode, form, name, derived, members, newAggregate);
  }

  /** The partial aggregate that is computed over this term, or null if there is none. */
  @Internal
  public PartialAggregate aggregate() {
    return aggregate;
  }

  /** What the term computes from the value at its path, or null if it is a plain cast. */
  @Internal
  public Derived derived() {
    return derived;
  }

  @Internal
  public List<Term> members() {
    return members;
  }

  /** Returns a copy of the term that reads the column with this name. */
  @Internal
  public Term in(String newColumn) {
    return new Term(newColumn, null, path, type, mode, form, name, derived, members, aggregate);
  }

  @Internal
  public boolean readsPosition() {
    return column == null && fieldId == null;
  }

  /** The column's name, or null if the term has a field id instead or is the row position. */
  @Internal
  public String column() {
    return column;
  }

  @Internal
  public Integer fieldId() {
    return fieldId;
  }

  /** The path as the caller wrote it. For a whole column, both the path and the type are null. */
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
    return Arrays.asList(
        column, fieldId, path, type, mode, form, name, derived, members, aggregate);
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
    if (aggregate != null) {
      return aggregate.describe(text);
    }
    return form == Form.LOWER || form == Form.UPPER
        ? form.name().toLowerCase(Locale.ROOT) + "(" + text + ")"
        : text;
  }
}
