package io.varve.spark.internal.write;

import io.varve.spark.internal.formats.Formats;
import io.varve.spark.internal.host.OptionalRule;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.scan.NativeTypes;
import io.varve.spark.internal.spi.FunctionWrite;
import io.varve.spark.internal.spi.TableFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Puts Varve's writer in the place of each {@link FunctionWrite}. The optimizer must do it, and not
 * the planner, since adaptive execution plans such a query again from its optimized plan.
 */
public final class PlanFunctionWrites extends OptionalRule<LogicalPlan> {
  /** A function that writes the rows of {@code query}. */
  private record Found(
      MapPartitions node, LogicalPlan query, TableFormat format, FunctionWrite write) {}

  private final BiFunction<Found, LogicalPlan, LogicalPlan> change;

  private PlanFunctionWrites(BiFunction<Found, LogicalPlan, LogicalPlan> change) {
    this.change = change;
  }

  /**
   * Returns the rule that runs before pushdown. It replaces the format's other functions beneath a
   * write, such as the one for Paimon's MERGE, with ordinary operators, so that the rule that makes
   * scans native can see how they use each column.
   */
  public static PlanFunctionWrites beforePushdown() {
    return new PlanFunctionWrites(
        (found, node) -> node.mapChildren(rows -> inlined(rows, found.format)));
  }

  public static PlanFunctionWrites afterPushdown() {
    return new PlanFunctionWrites(PlanFunctionWrites::nativeWrite);
  }

  @Override
  protected boolean concerns(LogicalPlan plan) {
    return plan.exists(node -> formatOf(node).isPresent());
  }

  @Override
  protected LogicalPlan rewrite(LogicalPlan plan) {
    return find(plan)
        .map(found -> change.apply(found, plan))
        .orElseGet(() -> plan.mapChildren(this::rewrite));
  }

  /** The format whose function a node calls on rows with a Variant. */
  private static Optional<TableFormat> formatOf(LogicalPlan plan) {
    return plan instanceof MapPartitions node
            && node.child() instanceof DeserializeToObject rows
            && NativeTypes.hasVariant(rows.child().schema())
        ? Formats.find(format -> format.ownsFunction(node.func()))
            .filter(format -> format.obstacle(node.func().getClass().getClassLoader()).isEmpty())
        : Optional.empty();
  }

  private static Optional<Found> find(LogicalPlan plan) {
    return formatOf(plan)
        .flatMap(
            format -> {
              MapPartitions node = (MapPartitions) plan;
              LogicalPlan query = node.child().children().head();
              return format
                  .functionWrite(node.func(), query.schema())
                  .map(write -> new Found(node, query, format, write));
            });
  }

  private static LogicalPlan inlined(LogicalPlan plan, TableFormat format) {
    Optional<LogicalPlan> operators =
        plan instanceof SerializeFromObject result
                && formatOf(result.child()).equals(Optional.of(format))
            ? format.asOperators(
                ((MapPartitions) result.child()).func(),
                result.child().children().head().children().head(),
                Scala.list(result.output()))
            : Optional.empty();
    return operators.orElseGet(() -> plan.mapChildren(child -> inlined(child, format)));
  }

  private static LogicalPlan nativeWrite(Found found, LogicalPlan stock) {
    PlanNativeWrites.Prepare prepare =
        new PlanNativeWrites.Prepare(
            new PlanNativeWrites.Command(
                found.write.table(),
                found.write,
                PlanNativeWrites.Command.all(found.query),
                /* replacesRows= */ false));
    LogicalPlan query = prepare.apply(found.query);
    return prepare.isDone()
        ? new VarveWrite(
            new VarveWrite.Target(found.node.outputObjAttr(), found.write, prepare.write()), query)
        : stock;
  }

  /** Plans the nodes that the rule has made. */
  public static final class Strategy extends SparkStrategy {
    public Strategy() {}

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      return Scala.seq(
          plan instanceof VarveWrite write
              ? List.of(new VarveWriteExec(write.target(), new PlanLater(write.children().head())))
              : List.<SparkPlan>of());
    }
  }
}
