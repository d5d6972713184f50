package io.varve.spark.internal;

import io.varve.spark.internal.plan.JoinKeys;
import io.varve.spark.internal.plan.MarkStockScans;
import io.varve.spark.internal.scan.NativeParquet;
import io.varve.spark.internal.scan.NativeStream;
import io.varve.spark.internal.scan.VarveProfileExec;
import io.varve.spark.internal.scan.VarveStreamExec;
import io.varve.spark.internal.write.ParseJsonNatively;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.MicroBatchScanExec;

/** Adds Varve's physical operators to each stage of a query. */
final class NativeOperators extends ColumnarRule {
  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new AddNativeOperators();
  }

  private static final class AddNativeOperators extends Rule<SparkPlan> {
    private final List<Rule<SparkPlan>> rules =
        List.of(new MarkStockScans(), new JoinKeys(), new ParseJsonNatively());

    @Override
    public SparkPlan apply(SparkPlan plan) {
      SparkPlan rewritten = plan;
      for (Rule<SparkPlan> rule : rules) {
        rewritten = rule.apply(rewritten);
      }
      return withScanOperators(rewritten);
    }

    /**
     * Completes the scans that are native already. That can't depend on the switch, which may have
     * been turned off since the query was optimized.
     */
    private static SparkPlan withScanOperators(SparkPlan plan) {
      if (plan instanceof VarveProfileExec || plan instanceof VarveStreamExec) {
        return plan;
      } else if (plan instanceof MicroBatchScanExec scan
          && scan.stream() instanceof NativeStream stream) {
        return VarveStreamExec.of(scan, stream);
      } else if (plan instanceof FileSourceScanExec scan
          && scan.relation().fileFormat() instanceof NativeParquet) {
        return new VarveProfileExec(scan);
      }
      return plan.mapChildren(AddNativeOperators::withScanOperators);
    }
  }
}
