package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Shim;
import io.varve.spark.internal.scan.NativeScan;
import io.varve.spark.internal.scan.NativeStream;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * A plan's node for the scan of a table, in a batch or in a stream.
 *
 * @param tableSchema all the table's columns
 */
record TableRelation(
    LogicalPlan node,
    Scan scan,
    List<AttributeReference> output,
    Table table,
    StructType tableSchema) {

  static Optional<TableRelation> of(LogicalPlan plan) {
    if (plan instanceof StreamingDataSourceV2ScanRelation node
        && node.stream() instanceof MicroBatchStream) {
      return of(node, node.scan(), node.output(), node.relation().table(), node.relation());
    }
    return plan instanceof DataSourceV2ScanRelation node
        ? of(node, node.scan(), node.output(), node.relation().table(), node.relation())
        : Optional.empty();
  }

  private static Optional<TableRelation> of(
      LogicalPlan node, Scan scan, Seq<AttributeReference> output, Table table, LogicalPlan whole) {
    return Optional.of(new TableRelation(node, scan, Scala.list(output), table, whole.schema()));
  }

  Option<Seq<SortOrder>> ordering() {
    return node instanceof DataSourceV2ScanRelation batch ? batch.ordering() : Option.empty();
  }

  Option<Seq<Expression>> partitioning() {
    return node instanceof DataSourceV2ScanRelation batch
        ? batch.keyGroupedPartitioning()
        : Option.empty();
  }

  LogicalPlan with(Scan other, List<AttributeReference> columns, Option<Seq<SortOrder>> ordering) {
    if (!(node instanceof StreamingDataSourceV2ScanRelation micro)) {
      return Shim.withScan((DataSourceV2ScanRelation) node, other, columns, ordering);
    }
    MicroBatchStream stream = (MicroBatchStream) micro.stream();
    return Shim.withScan(
        micro,
        other,
        columns,
        other instanceof NativeScan ours ? new NativeStream(ours, stream) : stream);
  }
}
