package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.types.VariantType;
import scala.jdk.javaapi.OptionConverters;

/**
 * Follows the columns of one scan up to the top of a plan. It finds which columns there hold the
 * scan's values unchanged in some rows, and which of the scan's columns anything looks at.
 */
final class ColumnFlow {
  /** These operators may reorder their input's rows and move them to other tasks. */
  private static final Set<Class<?>> SCATTERING =
      Set.of(Join.class, Window.class, WindowGroupLimit.class);

  // This maps each column of the current node that holds a scanned column's values to the name of
  // that scanned column.
  private Map<ExprId, String> sources = new HashMap<>();
  private final Set<String> inspected = new HashSet<>();
  private boolean scatters;
  private boolean mixes;

  private ColumnFlow() {}

  /** Returns nothing if the scan is beneath an operator that is not known to pass values on. */
  static Optional<ColumnFlow> of(LogicalPlan scan, LogicalPlan top) {
    ColumnFlow flow = new ColumnFlow();
    return flow.follow(scan, top) ? Optional.of(flow) : Optional.empty();
  }

  /** The scanned column whose values a column at the top has, or null. */
  String sourceOf(Attribute column) {
    return sources.get(column.exprId());
  }

  /** Whether anything on the way looks at a scanned column's values. */
  boolean isInspected(String source) {
    return inspected.contains(source);
  }

  /** Whether the rows of one file may have been spread over tasks. */
  boolean scatters() {
    return scatters;
  }

  /** Whether a condition gives a Variant column new values in some of a file's rows. */
  boolean mixes() {
    return mixes;
  }

  private boolean follow(LogicalPlan scan, LogicalPlan node) {
    if (node.equals(scan)) {
      Scala.list(scan.output()).forEach(column -> sources.put(column.exprId(), column.name()));
      return true;
    }
    List<LogicalPlan> inputs =
        Scala.list(node.children()).stream().filter(it -> it.exists(scan::equals)).toList();
    if (inputs.size() != 1 || !follow(scan, inputs.get(0))) {
      return false;
    }
    if (node.getClass() == Project.class) {
      listed(node, List.of(Scala.list(node.expressions())));
    } else if (node.getClass() == Union.class) {
      listed(node, List.of(Scala.list(inputs.get(0).output())));
    } else if (node instanceof MergeRows merge) {
      merged(merge);
    } else if (node.getClass() == Filter.class || SCATTERING.contains(node.getClass())) {
      Scala.list(node.expressions()).forEach(this::inspect);
      scatters |= SCATTERING.contains(node.getClass());
    } else {
      return false;
    }
    return true;
  }

  private void merged(MergeRows merge) {
    inspect(merge.isSourceRowPresent());
    inspect(merge.isTargetRowPresent());
    List<List<? extends Expression>> rows = new ArrayList<>();
    Stream.of(
            merge.matchedInstructions(),
            merge.notMatchedInstructions(),
            merge.notMatchedBySourceInstructions())
        .flatMap(instructions -> Scala.list(instructions).stream())
        .forEach(
            instruction -> {
              inspect(instruction.condition());
              Scala.list(instruction.outputs()).forEach(row -> rows.add(Scala.list(row)));
            });
    listed(merge, rows);
  }

  /**
   * Follows the columns through a node that computes its output from expressions. Each list in
   * {@code rows} is one way to compute an output row: a projection has one list, and a MERGE has
   * one for each row that a clause can produce.
   */
  private void listed(LogicalPlan node, List<? extends List<? extends Expression>> rows) {
    Map<ExprId, String> next = new HashMap<>();
    List<Attribute> output = Scala.list(node.output());
    for (int i = 0; i < output.size(); i++) {
      Set<String> found = new HashSet<>();
      for (List<? extends Expression> row : rows) {
        collect(row.get(i), found);
      }
      if (found.size() == 1) {
        next.put(output.get(i).exprId(), found.iterator().next());
        mixes |=
            output.get(i).dataType() instanceof VariantType
                && rows.get(0).get(i) instanceof Alias alias
                && !(alias.child() instanceof Attribute);
      } else {
        inspected.addAll(found);
      }
    }
    sources = next;
  }

  /** Adds the scanned columns that an expression may return as they are. */
  private void collect(Expression value, Set<String> found) {
    if (value instanceof Attribute column) {
      Optional.ofNullable(sourceOf(column)).ifPresent(found::add);
    } else if (value instanceof Alias alias) {
      collect(alias.child(), found);
    } else if (value instanceof If choice) {
      inspect(choice.predicate());
      collect(choice.trueValue(), found);
      collect(choice.falseValue(), found);
    } else if (value instanceof CaseWhen choice) {
      for (scala.Tuple2<Expression, Expression> branch : Scala.list(choice.branches())) {
        inspect(branch._1());
        collect(branch._2(), found);
      }
      OptionConverters.toJava(choice.elseValue()).ifPresent(other -> collect(other, found));
    } else {
      inspect(value);
    }
  }

  private void inspect(Expression expression) {
    Trees.references(List.of(expression)).stream()
        .filter(sources::containsKey)
        .forEach(id -> inspected.add(sources.get(id)));
  }
}
