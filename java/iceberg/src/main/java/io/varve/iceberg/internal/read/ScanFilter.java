package io.varve.iceberg.internal.read;

import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.TypeUtil;

/** A scan's own filter, with the schema whose names it uses. */
public record ScanFilter(Expression expression, Schema schema, boolean caseSensitive) {
  public static ScanFilter of(TableScan scan) {
    // Without its projection, a scan gives the table's schema, or that of its older snapshot.
    Schema schema =
        scan.filter().op() == Expression.Operation.TRUE
            ? scan.schema()
            : unprojected(scan).schema();
    return new ScanFilter(scan.filter(), schema, scan.isCaseSensitive());
  }

  private static TableScan unprojected(TableScan scan) {
    try {
      return scan.project(null);
    } catch (IllegalStateException selectsByName) {
      // Such a scan adds the columns of its filter to its schema.
      return scan;
    }
  }

  public Expression bound() {
    return Binder.bind(schema.asStruct(), expression, caseSensitive);
  }

  /** The fields that the filter tests. */
  Schema columns() {
    return TypeUtil.select(
        schema, Binder.boundReferences(schema.asStruct(), List.of(expression), caseSensitive));
  }

  /** Returns Iceberg's own evaluator of the filter, for rows that start with these columns. */
  Predicate<StructLike> matcher(Schema columns) {
    return new Evaluator(columns.asStruct(), expression, caseSensitive)::eval;
  }
}
