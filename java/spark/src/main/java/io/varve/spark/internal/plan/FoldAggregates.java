package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.KnownExpressions;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.scan.Pushdown;
import io.varve.spark.internal.scan.Screen;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Lets the scan beneath an aggregate fold the rows that nothing above it can tell apart. Spark's
 * operators then run as before on one row for each group, and its aggregate merges their totals.
 */
final class FoldAggregates {
  /** Projections that use each other's columns twice can double an expression at each step. */
  private static final int MAX_INLINED_NODES = 1000;

  private final IdentityHashMap<LogicalPlan, Rewriter.Scanned> scans;

  FoldAggregates(IdentityHashMap<LogicalPlan, Rewriter.Scanned> scans) {
    this.scans = scans;
  }

  LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan updated = plan.mapChildren(this::apply);
    // A stream's state must stay as stock keeps it.
    return updated instanceof Aggregate aggregate
            && !plan.isStreaming()
            && KnownOperators.isKnown(aggregate)
            && aggregate.deterministic()
        ? path(aggregate.child()).flatMap(path -> fold(aggregate, path)).orElse(updated)
        : updated;
  }

  /** The nodes from a scan up to {@code plan}, if each treats every row of the scan by itself. */
  private Optional<List<LogicalPlan>> path(LogicalPlan plan) {
    Stream<LogicalPlan> inputs = Stream.empty();
    if (scans.containsKey(plan)) {
      return Optional.of(new ArrayList<>(List.of(plan)));
    } else if (!KnownOperators.isKnown(plan)) {
      return Optional.empty();
    } else if (plan instanceof Project || plan instanceof Filter || plan instanceof Generate) {
      inputs = Stream.of(plan.children().head());
    } else if (plan instanceof Join join && !join.exists(FoldAggregates::prunesByJoin)) {
      inputs = keptSides(join);
    }
    Optional<List<LogicalPlan>> below = inputs.flatMap(input -> path(input).stream()).findFirst();
    below.ifPresent(nodes -> nodes.add(plan));
    return below;
  }

  /** Such a filter must keep mirroring the join's other side. */
  private static boolean prunesByJoin(LogicalPlan plan) {
    return plan.expressions().exists(it -> Trees.contains(it, DynamicPruning.class::isInstance));
  }

  private static Stream<LogicalPlan> keptSides(Join join) {
    JoinType type = join.joinType();
    if (Set.of(Inner$.MODULE$, Cross$.MODULE$).contains(type)) {
      return Stream.of(join.left(), join.right());
    } else if (Set.of(LeftOuter$.MODULE$, LeftSemi$.MODULE$, LeftAnti$.MODULE$).contains(type)) {
      return Stream.of(join.left());
    }
    return type.equals(RightOuter$.MODULE$) ? Stream.of(join.right()) : Stream.empty();
  }

  private Optional<LogicalPlan> fold(Aggregate aggregate, List<LogicalPlan> path) {
    LogicalPlan scan = path.get(0);
    Rewriter.Scanned scanned = scans.get(scan);
    Optional<Pushdown> pushdown =
        scanned.leaf().pushdownOf(scan).filter(it -> it.screen().equals(Screen.NONE));
    if (pushdown.isEmpty()) {
      return Optional.empty();
    }
    FoldedColumns columns = new FoldedColumns(scanned.leaf(), scan, pushdown.get());
    // The projections go, and what they computed is computed where it is used.
    Map<ExprId, Expression> aliases = new HashMap<>();
    UnaryOperator<Expression> inline = it -> Trees.substitute(it, aliases);
    List<UnaryOperator<LogicalPlan>> above = new ArrayList<>();
    for (int i = 1; i < path.size(); i++) {
      LogicalPlan node = path.get(i);
      if (node instanceof Project project) {
        for (NamedExpression column : Scala.list(project.projectList())) {
          if (column instanceof Alias alias) {
            if (!KnownExpressions.canBeInlined(alias)) {
              return Optional.empty();
            }
            aliases.put(alias.exprId(), inline.apply(alias.child()));
          }
        }
        if (aliases.values().stream().anyMatch(it -> size(it) > MAX_INLINED_NODES)) {
          return Optional.empty();
        }
      } else if (node instanceof Generate generate) {
        if (generate.outer()
            || !(inline.apply((Expression) generate.generator()) instanceof Inline elements)
            || !columns.explode(elements.child(), Scala.list(generate.generatorOutput()))) {
          return Optional.empty();
        }
      } else {
        LogicalPlan inlined = node.mapExpressions(inline::apply);
        Scala.list(inlined.expressions()).stream()
            .flatMap(Trees::conjuncts)
            .forEach(it -> columns.use(it, scanned.applied().contains(it)));
        LogicalPlan before = path.get(i - 1);
        above.add(input -> inlined.mapChildren(child -> child.fastEquals(before) ? input : child));
      }
    }
    Optional<Aggregate> merging = new MergedAggregate(columns, inline).of(aggregate);
    return merging.flatMap(
        merged ->
            columns
                .scan()
                .map(
                    input -> {
                      for (UnaryOperator<LogicalPlan> node : above) {
                        input = node.apply(input);
                      }
                      return merged.withNewChildren(Scala.seq(List.of(input)));
                    }));
  }

  private static int size(Expression expression) {
    return 1 + Scala.list(expression.children()).stream().mapToInt(FoldAggregates::size).sum();
  }
}
