package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Finds the columns that Spark may not compute for every row. Spark's generated code computes a
 * projection's column only where an operator above first reads it, so a row that a join drops
 * raises no error in that column. Parsing JSON ahead of time must not make such a row raise one.
 */
final class LazyColumns {
  private LazyColumns() {}

  /**
   * Returns the columns of an operator's inputs that Spark computes for every row.
   *
   * @param read the operator's own output columns that Spark computes for every row
   */
  static Set<ExprId> readBy(SparkPlan plan, Set<ExprId> read) {
    if (takesWholeRows(plan)) {
      Set<ExprId> all = new HashSet<>();
      plan.children().foreach(input -> all.addAll(Trees.ids(input.output())));
      return all;
    }
    Set<ExprId> ids = new HashSet<>(Trees.ids(((CodegenSupport) plan).usedInputs().toSeq()));
    if (plan instanceof ProjectExec project) {
      for (NamedExpression column : Scala.list(project.projectList())) {
        if (read.contains(column.exprId()) && start((Expression) column) instanceof Attribute it) {
          ids.add(it.exprId());
        }
      }
    } else if (plan instanceof FilterExec filter) {
      // Spark puts off an IS NOT NULL test until another test reads its column.
      Trees.conjuncts(filter.condition())
          .filter(test -> !(test instanceof IsNotNull))
          .findFirst()
          .map(test -> Trees.references(List.of(test)))
          .filter(columns -> columns.size() == 1)
          .ifPresent(ids::addAll);
    }
    return ids;
  }

  /** The columns that may not have been computed yet when an operator hands a row on. */
  static Set<ExprId> of(SparkPlan plan) {
    Set<ExprId> lazy = new HashSet<>();
    if (takesWholeRows(plan)) {
      return lazy;
    }
    plan.children().foreach(input -> lazy.addAll(of(input)));
    lazy.removeAll(readBy(plan, Set.of()));
    if (plan instanceof ProjectExec project) {
      for (NamedExpression column : Scala.list(project.projectList())) {
        if (column instanceof Alias alias
            && alias.deterministic()
            && (!(alias.child() instanceof Attribute same) || lazy.contains(same.exprId()))) {
          lazy.add(alias.exprId());
        }
      }
    }
    lazy.retainAll(Set.copyOf(Trees.ids(plan.output())));
    return lazy;
  }

  private static boolean takesWholeRows(SparkPlan plan) {
    return plan instanceof SortExec || !(plan instanceof CodegenSupport);
  }

  /** The innermost part that an expression is sure to evaluate. */
  private static Expression start(Expression expression) {
    return ParseCalls.passesFirstChild(expression)
            || ParseCalls.isParse(expression)
            || expression instanceof GetStructField
        ? start(expression.children().head())
        : expression;
  }
}
