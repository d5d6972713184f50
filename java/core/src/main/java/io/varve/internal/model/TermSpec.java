package io.varve.internal.model;

import io.varve.Term;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;

/**
 * The contents of a {@link Term}: an expression, and the way in which its values are returned.
 *
 * @param name the output column's name, or null for the default
 * @param aggregate the partial aggregate that is computed over the values, or null
 */
public record TermSpec(Expr expr, Mode mode, Form form, String name, PartialAggregate aggregate)
    implements Serializable {
  public TermSpec(Expr expr) {
    this(expr, Mode.TRY, Form.PLAIN, null, null);
  }

  public Term term() {
    return new Term(this);
  }

  public TermSpec with(Expr newExpr) {
    return new TermSpec(newExpr, mode, form, name, aggregate);
  }

  public TermSpec with(Mode newMode) {
    return new TermSpec(expr, newMode, form, name, aggregate);
  }

  public TermSpec with(Form newForm) {
    return new TermSpec(expr, mode, newForm, name, aggregate);
  }

  public TermSpec as(String newName) {
    return new TermSpec(expr, mode, form, newName, aggregate);
  }

  public TermSpec aggregated(PartialAggregate newAggregate) {
    return new TermSpec(expr, mode, form, name, newAggregate);
  }

  /** Returns the term that reads the same values, with no change of case and no aggregate. */
  public TermSpec unwrapped() {
    return aggregated(null).with(expr instanceof Expr.ChangeCase change ? change.input() : expr);
  }

  public boolean readsPosition() {
    return expr instanceof Expr.Position;
  }

  /** The column's name, or null if the term has a field id instead or is the row position. */
  public String column() {
    return readsPosition() ? null : expr.column().name();
  }

  public Integer fieldId() {
    return readsPosition() ? null : expr.column().fieldId();
  }

  public String path() {
    return expr.path();
  }

  public List<TermSpec> members() {
    return expr instanceof Expr.Derive derive ? derive.members() : List.of();
  }

  /** EXPLAIN shows this text, and {@code optimize} stores it in a footer as a sort key. */
  @Override
  public String toString() {
    return aggregate == null ? describe(expr) : aggregate.describe(describe(expr));
  }

  private String describe(Expr part) {
    if (part instanceof Expr.ChangeCase change) {
      return (change.upper() ? "upper(" : "lower(") + describe(change.input()) + ")";
    } else if (part instanceof Expr.Cast cast) {
      return describePath(cast.type().toString());
    } else if (part instanceof Expr.Derive derive) {
      String function = derive.function().name().toLowerCase(Locale.ROOT);
      return describePath(derive.members().isEmpty() ? function : function + derive.members());
    }
    return readsPosition() ? "_pos" : part.column().toString();
  }

  private String describePath(String result) {
    String source = "".equals(column()) ? "" : expr.column() + ":";
    String suffix = mode == Mode.TRY ? "" : " " + mode.name().toLowerCase(Locale.ROOT);
    return source + path() + "::" + result + suffix;
  }
}
