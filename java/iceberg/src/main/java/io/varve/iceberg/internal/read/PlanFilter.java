package io.varve.iceberg.internal.read;

import io.varve.Filter;
import io.varve.iceberg.internal.types.IcebergLiterals;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.iceberg.internal.types.TranslatedFilter;
import io.varve.internal.model.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.NaNUtil;

/**
 * Converts a request's filter to an expression for Iceberg's scan planning. The expression may keep
 * more rows than the filter, but never fewer.
 */
public final class PlanFilter {
  /**
   * The operands are limited because Iceberg walks expressions by recursion. It also stops using
   * metrics for an IN list of this size.
   */
  private static final int MAX_OPERANDS = 200;

  private PlanFilter() {}

  public static Expression of(Filter filter, Schema schema) {
    return convert(filter, false, schema);
  }

  private static Expression convert(Filter filter, boolean negated, Schema schema) {
    return switch (filter.op()) {
      case NOT -> convert(filter.children().get(0), !negated, schema);
      case AND, OR -> {
        boolean all = (filter.op() == Op.AND) != negated;
        if (!all && filter.children().size() > MAX_OPERANDS) {
          yield Expressions.alwaysTrue();
        }
        yield filter.children().stream()
            .limit(MAX_OPERANDS)
            .map(child -> convert(child, negated, schema))
            .reduce(all ? Expressions::and : Expressions::or)
            .orElse(Expressions.alwaysTrue());
      }
      case ENDS_WITH, CONTAINS, LIKE, ANY -> Expressions.alwaysTrue();
      default -> test(filter, negated, schema).orElse(Expressions.alwaysTrue());
    };
  }

  private static Optional<Expression> test(Filter filter, boolean negated, Schema schema) {
    NestedField field =
        filter.term().spec().path() == null ? Schemas.field(schema, filter.term()) : null;
    if (field == null
        || !field.type().isPrimitiveType()
        || !Schemas.isOnePerRow(schema, field.fieldId())
        || MetadataColumns.isMetadataColumn(field.name())) {
      return Optional.empty();
    }
    String name = schema.findColumnName(field.fieldId());
    if (filter.op() == Op.IS_NULL) {
      return Optional.of(negated ? Expressions.notNull(name) : Expressions.isNull(name));
    }
    List<Literal<?>> values = new ArrayList<>();
    for (Object given : filter.literals()) {
      Optional<Literal<?>> value = literal(field.type(), given);
      if (value.isEmpty()) {
        return Optional.empty();
      }
      values.add(value.get());
    }
    if (values.isEmpty()) {
      return Optional.empty();
    }
    Operation operation = negated ? operation(filter.op()).negate() : operation(filter.op());
    Expression test = Expressions.predicate(operation, name, values);
    // Iceberg's bounds leave NaN out, although Varve's filters order it above every number.
    boolean floating =
        field.type().typeId() == Type.TypeID.FLOAT || field.type().typeId() == Type.TypeID.DOUBLE;
    return Optional.of(floating ? Expressions.or(test, Expressions.isNaN(name)) : test);
  }

  /**
   * Converts a literal. The result is empty for values that Iceberg orders differently: UUIDs, NaN
   * and floating-point zeros.
   */
  private static Optional<Literal<?>> literal(Type type, Object given) {
    return IcebergLiterals.toIceberg(type, given)
        .filter(value -> !(value instanceof UUID))
        .filter(value -> !TranslatedFilter.isFloatZero(value) && !NaNUtil.isNaN(value))
        .<Literal<?>>map(
            value ->
                type.typeId() == Type.TypeID.TIMESTAMP_NANO
                    ? Expressions.nanos((Long) value)
                    : Expressions.lit(value))
        .filter(literal -> literal.to(type) != null);
  }

  private static Operation operation(Op op) {
    return switch (op) {
      case LT -> Operation.LT;
      case LE -> Operation.LT_EQ;
      case GT -> Operation.GT;
      case GE -> Operation.GT_EQ;
      case STARTS_WITH -> Operation.STARTS_WITH;
      default -> Operation.IN;
    };
  }
}
