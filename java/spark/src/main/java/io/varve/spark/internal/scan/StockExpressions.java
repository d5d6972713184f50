package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.model.Expr;
import io.varve.internal.model.Op;
import io.varve.internal.model.PartialAggregate;
import io.varve.internal.model.TermSpec;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.List;
import java.util.function.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Native terms and filters as Spark's expressions on the rows of a stock reader. */
record StockExpressions(StructType input, String zone) {
  /** Returns the expression that computes a term, with this type. */
  Expression of(Term term, DataType type) {
    TermSpec spec = term.spec();
    Expression column = column(spec.column());
    return spec.path() == null ? column : new StockPaths(zone).of(spec, column, spec.path(), type);
  }

  /** Returns a partial aggregate's value for a group of one row. */
  static Expression ofOneRow(PartialAggregate.Kind kind, Expression value, DataType type) {
    Expression one = Literal.create(1L, DataTypes.LongType);
    return switch (kind) {
      case ROWS -> one;
      case COUNT -> new If(new IsNull(value), Literal.create(0L, type), one);
      case SUM, FLOAT_SUM -> new Cast(value, type, Option.empty());
      default -> value;
    };
  }

  Expression of(Filter filter) {
    return of(filter, null, 0);
  }

  /**
   * Translates a filter that lies inside {@code arrays} levels of arrays. {@code element} is the
   * innermost one's element, or null at level 0.
   */
  private Expression of(Filter filter, Expression element, int arrays) {
    StockPaths paths = new StockPaths(zone);
    TermSpec first = filter.terms().findFirst().orElseThrow().spec();
    if (filter.term() == null && filter.op() != Op.ANY) {
      List<Expression> parts =
          filter.children().stream().map(child -> of(child, element, arrays)).toList();
      return switch (filter.op()) {
        case AND -> balanced(parts, And::new);
        case OR -> balanced(parts, Or::new);
        default -> new Not(parts.get(0));
      };
    }
    Expression value = element == null ? column(first.column()) : element;
    String path =
        first.path() == null ? null : StockPaths.betweenElements(first.path()).get(arrays);
    if (filter.op() == Op.ANY) {
      NamedLambdaVariable next = Trees.newVariable(DataTypes.VariantType);
      Expression test = Trees.lambda(of(filter.children().get(0), next, arrays + 1), List.of(next));
      return new ArrayExists(paths.elements(value, path), test, /* followThreeValuedLogic= */ true);
    }
    TermSpec input = first.unwrapped();
    Expression tested =
        path == null ? value : paths.of(input, value, path, StockPaths.scalarType(input));
    if (first.expr() instanceof Expr.ChangeCase change) {
      tested = change.upper() ? new Upper(tested) : new Lower(tested);
    }
    return test(filter, tested);
  }

  private Expression test(Filter filter, Expression term) {
    List<Expression> values =
        filter.literals().stream().map(value -> literal(value, term.dataType())).toList();
    return switch (filter.op()) {
      case IN -> new In(term, Scala.seq(values));
      case LT -> new LessThan(term, values.get(0));
      case LE -> new LessThanOrEqual(term, values.get(0));
      case GT -> new GreaterThan(term, values.get(0));
      case GE -> new GreaterThanOrEqual(term, values.get(0));
      case STARTS_WITH -> new StartsWith(term, values.get(0));
      case ENDS_WITH -> new EndsWith(term, values.get(0));
      case CONTAINS -> new Contains(term, values.get(0));
      case LIKE -> new Like(term, values.get(0));
      default -> new IsNull(term);
    };
  }

  /** Spark walks a tree by recursion, and a filter's lists can be long. */
  private static Expression balanced(List<Expression> parts, BinaryOperator<Expression> join) {
    int half = parts.size() / 2;
    return half == 0
        ? parts.get(0)
        : join.apply(
            balanced(parts.subList(0, half), join),
            balanced(parts.subList(half, parts.size()), join));
  }

  private Expression literal(Object value, DataType type) {
    return new Literal(
        new Cast(Literal$.MODULE$.apply(value), type, Option.apply(zone), EvalMode.LEGACY())
            .eval(null),
        type);
  }

  /** Only a partition column can have a dot in its name. */
  private Expression column(String name) {
    String[] parts =
        input.getFieldIndex(name).isDefined() ? new String[] {name} : name.split("\\.", -1);
    int index = input.fieldIndex(parts[0]);
    Expression column = new BoundReference(index, input.fields()[index].dataType(), true);
    for (String field : List.of(parts).subList(1, parts.length)) {
      column =
          new GetStructField(
              column, ((StructType) column.dataType()).fieldIndex(field), Option.empty());
    }
    return column;
  }
}
