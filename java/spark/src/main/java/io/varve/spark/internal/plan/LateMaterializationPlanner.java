package io.varve.spark.internal.plan;

import io.varve.Term;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.scan.LateMaterialization;
import io.varve.spark.internal.scan.NativeTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;

/**
 * Plans late materialization: Spark's own expressions choose rows inside the scan, before the
 * costly columns are read.
 */
record LateMaterializationPlanner(Leaf leaf, Demand demand, List<AttributeReference> output) {
  LateMaterialization plan(PushedFilter filter) {
    List<Expression> undecided = filter.undecided();
    if (!undecided.stream().allMatch(Expression::deterministic)) {
      return LateMaterialization.NONE;
    }
    List<Expression> tests = undecided.stream().filter(this::runsInScan).toList();
    RowLimit limit = demand.limit();
    if (tests.size() < undecided.size()
        || !leaf.losesNoRows()
        || !limit.order().stream().allMatch(key -> runsInScan(key.child()))) {
      limit = RowLimit.NONE;
    }
    Set<ExprId> read = Trees.references(tests);
    limit.order().forEach(key -> read.addAll(Trees.references(List.of(key.child()))));
    if (limit.rows() == 0
        && (tests.isEmpty()
            || !filter.partial()
            || output.stream()
                .noneMatch(column -> isCostly(column) && !read.contains(column.exprId())))) {
      return LateMaterialization.NONE;
    }
    List<AttributeReference> inputs =
        output.stream().filter(column -> read.contains(column.exprId())).toList();
    Map<ExprId, Expression> bound = new HashMap<>();
    inputs.forEach(
        column ->
            bound.put(column.exprId(), new BoundReference(bound.size(), column.dataType(), true)));
    return new LateMaterialization(
        Leaf.schemaOf(inputs),
        tests.stream().map(test -> Trees.substitute(test, bound)).reduce(And::new).orElse(null),
        limit.order().stream()
            .map(key -> LateMaterialization.sortBy(Trees.substitute(key.child(), bound), key))
            .toList(),
        limit.rows(),
        limit.order().stream()
            .limit(1)
            .flatMap(key -> termOf(key.child()).stream())
            .findFirst()
            .orElse(null));
  }

  private boolean runsInScan(Expression expression) {
    return !Trees.contains(
            expression,
            part ->
                part instanceof PlanExpression
                    || (part instanceof Unevaluable && !(part instanceof Attribute)))
        && Trees.references(List.of(expression)).stream()
            .allMatch(id -> leaf.nativeColumns().contains(id) || added(id).isPresent());
  }

  private boolean isCostly(AttributeReference column) {
    return demand.reads(column)
        && !NativeTypes.isFixedWidth(column.dataType())
        && added(column.exprId()).filter(it -> it.kind() == Extraction.Kind.FAILURES).isEmpty();
  }

  private Optional<Extraction> added(ExprId id) {
    return demand.extractions().entrySet().stream()
        .filter(entry -> entry.getValue().exprId().equals(id))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private Optional<Extraction> added(Expression column, Extraction.Kind kind) {
    return column instanceof Attribute named
        ? added(named.exprId()).filter(it -> it.kind() == kind)
        : Optional.empty();
  }

  /** Returns the term whose page bounds also bound a sort key, if there is one. */
  private Optional<Term> termOf(Expression key) {
    Optional<StrictCast> cast = StrictCast.of(key);
    if (NativeTypes.of(key.dataType()).isEmpty()) {
      return Optional.empty();
    } else if (cast.isPresent()) {
      // A strict term rules out no page in which its cast may fail.
      return added(cast.get().value(), Extraction.Kind.CAST)
          .filter(
              value ->
                  added(cast.get().again().child(), Extraction.Kind.FAILURES)
                      .filter(failed -> failed.at().equals(value.at()))
                      .isPresent())
          .map(value -> leaf.term(value).strict());
    }
    return added(key, Extraction.Kind.CAST)
        .map(leaf::term)
        .or(() -> new FilterTranslator(leaf, "").term(key));
  }
}
