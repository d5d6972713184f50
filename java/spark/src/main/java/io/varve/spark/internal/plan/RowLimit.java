package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * A limit or a top-N: the operators above use only the first {@code rows} rows of a plan node.
 *
 * @param order the sort keys, in terms of the node's output. If there are none, any rows will do
 */
record RowLimit(int rows, List<SortOrder> order) {
  static final RowLimit NONE = new RowLimit(0, List.of());

  /** Each task keeps a key for each row of a top-N. */
  private static final int MAX_SORTED_ROWS = 10_000;

  /** Returns the limit that holds for the input of a node that passes its columns through. */
  RowLimit below(LogicalPlan plan) {
    if (plan instanceof LocalLimit limit
        && limit.limitExpr() instanceof Literal count
        && count.value() instanceof Integer first) {
      return new RowLimit(first, List.of());
    }
    return plan instanceof Sort sort
            && sort.deterministic()
            && order.isEmpty()
            && rows > 0
            && rows <= MAX_SORTED_ROWS
        ? new RowLimit(rows, Scala.list(sort.order()))
        : NONE;
  }

  /** Returns the limit that holds for the input of a projection with these columns. */
  RowLimit below(List<NamedExpression> columns) {
    if (order.isEmpty()) {
      return this;
    }
    Map<ExprId, Expression> values = new HashMap<>();
    for (NamedExpression column : columns) {
      if (column instanceof Alias alias) {
        values.put(alias.exprId(), alias.child());
      }
    }
    return values.values().stream().allMatch(Expression::deterministic)
        ? new RowLimit(
            rows, order.stream().map(key -> (SortOrder) Trees.substitute(key, values)).toList())
        : NONE;
  }
}
