package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.DataType;

/** Finds the columns of each plan node whose values come unchanged from a native scan. */
final class Lineage {
  private final Function<LogicalPlan, Optional<Leaf>> claim;
  private final String zone;
  private final IdentityHashMap<LogicalPlan, Optional<Leaf>> leaves = new IdentityHashMap<>();
  private final IdentityHashMap<LogicalPlan, Set<ExprId>> scanned = new IdentityHashMap<>();

  Lineage(Function<LogicalPlan, Optional<Leaf>> claim, String zone) {
    this.zone = zone;
    this.claim = claim;
  }

  /** Returns the location in a projection's input that one of its columns returns unchanged. */
  static Optional<Location> origin(NamedExpression projected) {
    return Location.of(projected instanceof Alias alias ? alias.child() : (Expression) projected);
  }

  Optional<Leaf> leaf(LogicalPlan plan) {
    return plan.children().isEmpty() ? leaves.computeIfAbsent(plan, claim) : Optional.empty();
  }

  boolean hasLeaf(LogicalPlan plan) {
    return plan.exists(node -> leaf(node).isPresent());
  }

  /** Recognizes a node that explodes a Variant from a native scan. */
  Optional<Exploded> exploded(LogicalPlan plan) {
    return Exploded.of(plan, zone).filter(it -> scannedInputs(plan).contains(it.from().column()));
  }

  Set<ExprId> scannedInputs(LogicalPlan plan) {
    Set<ExprId> ids = new HashSet<>();
    Scala.list(plan.children()).forEach(child -> ids.addAll(scanned(child)));
    return ids;
  }

  private Set<ExprId> scanned(LogicalPlan plan) {
    Set<ExprId> ids = scanned.get(plan);
    if (ids == null) {
      ids = plan.children().isEmpty() || KnownOperators.isKnown(plan) ? trace(plan) : Set.of();
      scanned.put(plan, ids);
    }
    return ids;
  }

  private Set<ExprId> trace(LogicalPlan plan) {
    if (plan.children().isEmpty()) {
      return leaf(plan).map(Leaf::nativeColumns).orElse(Set.of());
    }
    Set<ExprId> inputs = scannedInputs(plan);
    List<ExprId> output = Trees.ids(plan.output());
    return IntStream.range(0, output.size())
        .filter(index -> isScanned(plan, index, output.get(index), inputs))
        .mapToObj(output::get)
        .collect(Collectors.toSet());
  }

  private boolean isScanned(LogicalPlan plan, int index, ExprId id, Set<ExprId> inputs) {
    if (plan instanceof Project project) {
      return origin(project.projectList().apply(index))
          .filter(place -> inputs.contains(place.column()))
          .isPresent();
    }
    if (plan instanceof Union) {
      // A struct's field names may differ between the branches.
      DataType type = plan.output().apply(index).dataType();
      return Scala.list(plan.children()).stream()
          .allMatch(
              branch -> {
                Attribute column = branch.output().apply(index);
                return scanned(branch).contains(column.exprId()) && column.dataType().equals(type);
              });
    }
    if (plan instanceof Expand expand) {
      return inputs.contains(id)
          && Scala.list(expand.projections()).stream()
              .allMatch(
                  row -> row.apply(index) instanceof Attribute same && same.exprId().equals(id));
    }
    return (KnownOperators.passesColumnsThrough(plan) && inputs.contains(id))
        || exploded(plan).filter(it -> it.value().exprId().equals(id)).isPresent();
  }
}
