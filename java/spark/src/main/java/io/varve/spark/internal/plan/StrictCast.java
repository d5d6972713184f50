package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;

/**
 * A scalar cast after its rewrite: {@code coalesce(value, variant_get(failed, '$', type))}. The
 * scan casts what it can into {@code value}, and Spark casts the rest again to raise its own error.
 * It is made of Spark's own expressions so that Spark, and any plugin above the scan, can compile
 * it.
 */
record StrictCast(Attribute value, VariantGet again) {
  static Expression build(Expression value, Expression again) {
    return new Coalesce(Scala.seq(List.of(value, again)));
  }

  /**
   * Recognizes the shape that {@link #build} makes. A query can have that shape too, so the caller
   * must check that {@link #again} reads a column of failures.
   */
  static Optional<StrictCast> of(Expression expression) {
    return expression instanceof Coalesce cast
            && cast.children().size() == 2
            && cast.children().head() instanceof Attribute value
            && cast.children().last() instanceof VariantGet again
        ? Optional.of(new StrictCast(value, again))
        : Optional.empty();
  }
}
