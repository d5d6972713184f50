package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.UnaryOperatorExec;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/** Runs a {@link VarveWrite}. */
public final class VarveWriteExec extends UnaryOperatorExec {
  private static final long serialVersionUID = 1L;

  private final VarveWrite.Target target;
  private final HashMap<String, SQLMetric> metrics = new HashMap<>();

  public VarveWriteExec(VarveWrite.Target target, SparkPlan child) {
    super(child);
    this.target = target;
    // Spark also copies plans on executors, where there is no session.
    for (CustomMetric metric : session() == null ? List.<CustomMetric>of() : WriteMetrics.ALL) {
      metrics.put(metric.name(), SQLMetrics.createV2CustomMetric(sparkContext(), metric));
    }
  }

  @Override
  protected List<Object> arguments() {
    return List.of(target, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new VarveWriteExec(target, newChild);
  }

  @Override
  protected SparkPlan equivalent() {
    return child;
  }

  @Override
  public Seq<Attribute> output() {
    return target.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return new UnknownPartitioning(0);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return Scala.seq(List.of());
  }

  @Override
  public AttributeSet references() {
    return child.outputSet();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(metrics);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    // The scans plan their files first, so that the writers are told of them all.
    JavaRDD<InternalRow> rows = child.execute().toJavaRDD();
    return rows.mapPartitions(new Task(target.writers(), metrics)).rdd();
  }

  /**
   * The function that writes one task's rows. It holds the metrics because a task can update only
   * those that were serialized with its function.
   */
  private record Task(DataWriterFactory writers, Map<String, SQLMetric> metrics)
      implements FlatMapFunction<java.util.Iterator<InternalRow>, InternalRow>, Serializable {
    @Override
    public java.util.Iterator<InternalRow> call(java.util.Iterator<InternalRow> rows)
        throws IOException {
      TaskContext task = TaskContext.get();
      try (DataWriter<InternalRow> writer =
          writers.createWriter(task.partitionId(), task.taskAttemptId())) {
        while (rows.hasNext()) {
          writer.write(rows.next());
        }
        return List.<InternalRow>of(new GenericInternalRow(new Object[] {writer.commit()}))
            .iterator();
      }
    }
  }
}
