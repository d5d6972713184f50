package io.varve.paimon.internal.types;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.VarveException;
import io.varve.internal.model.Expr;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** Relates a request's terms to a table's columns. */
public final class RequestColumns {
  private RequestColumns() {}

  /** Returns a copy of the request that has column names in place of field ids. */
  public static ReadRequest byName(ReadRequest request, RowType type) {
    List<Term> select = request.select();
    ReadRequest named =
        select == null
            ? request
            : request.withSelect(select.stream().map(it -> byName(it, type)).toList());
    return request.filter() == null
        ? named
        : named.withFilter(request.filter().mapTerms(term -> byName(term, type)));
  }

  /** The top-level columns that a request reads, in the table's order. */
  public static RowType readType(ReadRequest request, RowType type) {
    if (request.select() == null) {
      return type;
    }
    List<String> names =
        request.terms().map(term -> term.spec().column()).filter(Objects::nonNull).toList();
    return new RowType(
        type.getFields().stream()
            .filter(field -> names.stream().anyMatch(name -> isIn(name, field)))
            .toList());
  }

  private static boolean isIn(String name, DataField field) {
    return name.equals(field.name()) || name.startsWith(field.name() + ".");
  }

  private static Term byName(Term term, RowType type) {
    if (term.spec().fieldId() == null) {
      return term;
    }
    String name =
        nameOf(term.spec().fieldId(), type)
            .orElseThrow(
                () ->
                    new VarveException(
                        "The table has no field with the id " + term.spec().fieldId()));
    Term column = Term.column(name);
    Term named =
        term.spec().expr() instanceof Expr.Cast cast
            ? column.get(cast.path(), cast.type())
            : column;
    return term.spec().with(named.spec().expr()).term();
  }

  private static Optional<String> nameOf(int id, RowType type) {
    for (DataField field : type.getFields()) {
      if (field.id() == id) {
        return Optional.of(field.name());
      }
      if (field.type() instanceof RowType row) {
        Optional<String> inner = nameOf(id, row);
        if (inner.isPresent()) {
          return Optional.of(field.name() + "." + inner.get());
        }
      }
    }
    return Optional.empty();
  }
}
