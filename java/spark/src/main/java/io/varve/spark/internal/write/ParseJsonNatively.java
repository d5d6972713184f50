package io.varve.spark.internal.write;

import io.varve.Varve;
import io.varve.internal.host.Settings;
import io.varve.spark.internal.host.OptionalRule;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.scan.VarveLeftToStockExec;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Gives native code the JSON that one stage of a query parses into Variants. */
public final class ParseJsonNatively extends OptionalRule<SparkPlan> {
  public ParseJsonNatively() {}

  @Override
  protected boolean concerns(SparkPlan plan) {
    return plan.exists(ParseJsonNatively::parses)
        && Varve.isAvailable()
        && Settings.enabled(Map.of());
  }

  private static boolean parses(SparkPlan node) {
    return (node instanceof FileSourceScanExec scan && NativeJson.readsVariants(scan))
        || node.expressions().exists(it -> Trees.contains(it, ParseCalls::isParse));
  }

  @Override
  protected SparkPlan rewrite(SparkPlan plan) {
    // Native parsing reads rows ahead, so input_file_name() could return a later row's file.
    boolean readsAhead = !plan.exists(node -> node.expressions().exists(Trees::readsFileName));
    return withParsing(withScans(plan), Set.copyOf(Trees.ids(plan.output())), readsAhead);
  }

  private static SparkPlan withScans(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan && NativeJson.readsVariants(scan)) {
      return NativeJson.claim(scan);
    }
    return plan instanceof VarveLeftToStockExec
        ? plan
        : plan.mapChildren(ParseJsonNatively::withScans);
  }

  private static SparkPlan withParsing(SparkPlan plan, Set<ExprId> read, boolean readsAhead) {
    SparkPlan rewritten = readsAhead ? ParseAhead.in(plan, read) : plan;
    Set<ExprId> below = LazyColumns.readBy(rewritten, read);
    return rewritten.mapChildren(child -> withParsing(child, below, readsAhead));
  }
}
