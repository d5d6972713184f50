package io.varve.spark.internal.plan;

import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.VariantType;

/**
 * Keeps casts of Variants where the query has them. Spark 4.3 moves them below joins and aggregates
 * for its own pushdown, where they fail on rows that the query never casts. It leaves alone a cast
 * whose argument is inside a tag that changes nothing.
 */
final class PushdownBarrier {
  private static final String MOVES_CASTS =
      "spark.sql.variant.pushVariantIntoScan.pullOutExtractions";

  private PushdownBarrier() {}

  static LogicalPlan casts(LogicalPlan plan) {
    return SQLConf.get().isModifiable(MOVES_CASTS)
        ? plan.mapChildren(PushdownBarrier::casts).mapExpressions(PushdownBarrier::casts)
        : plan;
  }

  private static Expression casts(Expression expression) {
    boolean isCast = expression instanceof VariantGet || expression instanceof Cast;
    return expression.mapChildren(
        child ->
            isCast
                    && child.dataType() instanceof VariantType
                    && !(child instanceof VariantGet
                        || child instanceof KnownFloatingPointNormalized)
                ? new KnownFloatingPointNormalized(casts(child))
                : casts(child));
  }

  static Expression without(Expression expression) {
    return expression instanceof KnownFloatingPointNormalized tag
            && tag.dataType() instanceof VariantType
        ? tag.child()
        : expression;
  }
}
