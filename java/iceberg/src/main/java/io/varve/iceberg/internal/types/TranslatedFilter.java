package io.varve.iceberg.internal.types;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.model.Op;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Type;

/**
 * An Iceberg expression as a native filter. It keeps what Iceberg's {@code Evaluator} keeps, which
 * is more than SQL does, since Iceberg treats null as a value below all others.
 *
 * @param filter null to keep every row
 * @param exact false if a part had no native form, so that the filter keeps too many rows
 */
public record TranslatedFilter(Filter filter, boolean exact) {
  private static final TranslatedFilter ALL = new TranslatedFilter(null, true);
  private static final TranslatedFilter UNKNOWN = new TranslatedFilter(null, false);

  /** Converts the parts of a bound expression that test the fields of {@code schema}. */
  public static TranslatedFilter of(Expression bound, Schema schema) {
    TranslatedFilter rows = convert(Expressions.rewriteNot(bound), schema);
    return rows.filter == null || rows.filter.shallowEnough() ? rows : UNKNOWN;
  }

  private static TranslatedFilter convert(Expression expression, Schema schema) {
    if (expression instanceof And and) {
      return convert(and.left(), schema).and(convert(and.right(), schema));
    } else if (expression instanceof Or or) {
      return convert(or.left(), schema).or(convert(or.right(), schema));
    } else if (expression instanceof BoundPredicate<?> predicate
        && predicate.term() instanceof BoundReference<?> reference
        && Schemas.isOnePerRow(schema, reference.fieldId())) {
      Filter test = test(predicate, reference);
      return new TranslatedFilter(test, test != null);
    }
    return expression.op() == Expression.Operation.TRUE ? ALL : UNKNOWN;
  }

  private TranslatedFilter and(TranslatedFilter other) {
    Filter both = filter == null ? other.filter : filter;
    if (filter != null && other.filter != null) {
      both = Filter.combine(Op.AND, List.of(filter, other.filter));
    }
    return new TranslatedFilter(both, exact && other.exact);
  }

  private TranslatedFilter or(TranslatedFilter other) {
    return filter == null || other.filter == null
        ? UNKNOWN
        : new TranslatedFilter(either(filter, other.filter), exact && other.exact);
  }

  private static Filter test(BoundPredicate<?> predicate, BoundReference<?> reference) {
    Type type = reference.type();
    Term term = Term.column(reference.fieldId());
    List<Object> values =
        literals(predicate).stream().map(value -> IcebergLiterals.toVarve(type, value)).toList();
    boolean ordered = type.typeId() != Type.TypeID.UUID;
    if (type.isNestedType() || values.stream().anyMatch(TranslatedFilter::isFloatZero)) {
      return null;
    }
    Function<Op, Filter> is = op -> Filter.test(op, term, values);
    Filter isNull = Filter.test(Op.IS_NULL, term, List.of());
    UnaryOperator<Filter> orNull = test -> reference.producesNull() ? either(isNull, test) : test;
    return switch (predicate.op()) {
      case IS_NULL -> isNull;
      case NOT_NULL -> not(isNull);
      case IS_NAN -> isNan(term, type);
      case NOT_NAN -> orNull.apply(not(isNan(term, type)));
      case EQ, IN -> is.apply(Op.IN);
      case NOT_EQ, NOT_IN -> orNull.apply(not(is.apply(Op.IN)));
      case LT -> ordered ? orNull.apply(is.apply(Op.LT)) : null;
      case LT_EQ -> ordered ? orNull.apply(is.apply(Op.LE)) : null;
      case GT -> ordered ? is.apply(Op.GT) : null;
      case GT_EQ -> ordered ? is.apply(Op.GE) : null;
      case STARTS_WITH -> is.apply(Op.STARTS_WITH);
      case NOT_STARTS_WITH -> orNull.apply(not(is.apply(Op.STARTS_WITH)));
      default -> null;
    };
  }

  /**
   * Whether a value is a floating-point zero. Tests against one are not translated, since Iceberg
   * tells -0 from 0 and SQL doesn't.
   */
  public static boolean isFloatZero(Object value) {
    return (value instanceof Float || value instanceof Double)
        && ((Number) value).doubleValue() == 0;
  }

  private static Collection<?> literals(BoundPredicate<?> predicate) {
    if (predicate.isLiteralPredicate()) {
      return List.of(predicate.asLiteralPredicate().literal().value());
    }
    return predicate.isSetPredicate() ? predicate.asSetPredicate().literalSet() : List.of();
  }

  private static Filter isNan(Term term, Type type) {
    Object infinity =
        type.typeId() == Type.TypeID.FLOAT
            ? (Object) Float.POSITIVE_INFINITY
            : (Object) Double.POSITIVE_INFINITY;
    return Filter.test(Op.GT, term, List.of(infinity));
  }

  private static Filter not(Filter filter) {
    return Filter.combine(Op.NOT, List.of(filter));
  }

  private static Filter either(Filter left, Filter right) {
    return Filter.combine(Op.OR, List.of(left, right));
  }
}
