package io.varve.spark.internal.scan;

import io.varve.spark.internal.Scala;
import io.varve.spark.internal.UnaryOperatorExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Shows the metrics of the native Parquet scan beneath it, which has no room for them. */
public final class VarveProfileExec extends UnaryOperatorExec {
  private static final long serialVersionUID = 1L;

  public VarveProfileExec(SparkPlan child) {
    super(child);
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new VarveProfileExec(newChild);
  }

  @Override
  protected SparkPlan equivalent() {
    return child;
  }

  @Override
  public SparkPlan doCanonicalize() {
    return child.canonicalized();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    // A scan that returns rows is wrapped for code generation.
    for (SparkPlan leaf : Scala.list(child.collectLeaves())) {
      if (leaf instanceof FileSourceScanExec scan
          && scan.relation() != null
          && scan.relation().fileFormat() instanceof NativeParquet format) {
        return Scala.map(format.metrics(sparkContext()));
      }
    }
    return super.metrics();
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return child.executeColumnar();
  }
}
