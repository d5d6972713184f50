package io.varve.spark.internal.scan;

import io.varve.Term;
import io.varve.spark.internal.host.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.types.StructType;

/**
 * The rows that Spark's operators above a scan are sure to drop, so that the scan needn't build
 * them. Those operators stay, and decide on whatever the scan returns.
 *
 * @param inputs the scan's columns that the expressions are bound to
 * @param condition what a row must pass, or null
 * @param limit the number of passing rows that are used, the first in {@code order}. 0 for all
 * @param firstKey the term that has the bounds of the first sort key, or null
 */
public record LateMaterialization(
    StructType inputs, Expression condition, List<SortOrder> order, int limit, Term firstKey)
    implements Serializable {
  public static final LateMaterialization NONE =
      new LateMaterialization(new StructType(), null, List.of(), 0, null);

  /** Sorts by {@code key} as {@code manner} does by its own. */
  public static SortOrder sortBy(Expression key, SortOrder manner) {
    return new SortOrder(key, manner.direction(), manner.nullOrdering(), Scala.seq(List.of()));
  }

  /**
   * Whether Spark's code must see the rows. Native code applies a limit with no condition or order
   * by itself.
   */
  boolean needsRowFilter() {
    return condition != null || !order.isEmpty();
  }

  /** For EXPLAIN. */
  String describe() {
    return (needsRowFilter() ? ", first=" + List.of(inputs.fieldNames()) : "")
        + (limit == 0 ? "" : (order.isEmpty() ? ", limit=" : ", top=") + limit);
  }
}
