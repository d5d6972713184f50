package io.varve.spark.internal.write;

import io.varve.internal.write.HostParser;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Shim;
import io.varve.spark.internal.host.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/**
 * Leaves the parsing of {@code parse_json}, or of a JSON file, to the writer that the result goes
 * to. That saves encoding each Variant only to take it apart again.
 *
 * @param query the rewritten query, which has a string in place of each such Variant
 * @param fields the positions of those columns
 * @param parser Spark's own parser, for the texts that native code rejects, or null if there are no
 *     such columns
 */
public record JsonColumns(LogicalPlan query, Set<Integer> fields, HostParser parser) {
  /**
   * A text may pass through these operators unparsed. They drop no rows, so a bad text fails the
   * write whether it is parsed before or after them.
   */
  private static final Set<Class<?>> MOVING_ROWS =
      Set.of(
          RebalancePartitions.class, Repartition.class, RepartitionByExpression.class, Sort.class);

  /** A plan in which {@code text} has taken the place of a Variant. */
  private record Unparsed(LogicalPlan plan, Attribute text, HostParser parser) {}

  /** Spark's {@code parse_json}. */
  private record ParseJson(boolean validatesUnicode) implements HostParser {
    @Override
    public Parsed parse(byte[] text) {
      VariantVal parsed = Shim.parseJson(UTF8String.fromBytes(text), validatesUnicode);
      return new Parsed(parsed.getMetadata(), parsed.getValue());
    }
  }

  public static JsonColumns none(LogicalPlan query) {
    return new JsonColumns(query, Set.of(), null);
  }

  public static JsonColumns in(LogicalPlan query) {
    LogicalPlan plan = query;
    Set<Integer> fields = new HashSet<>();
    HostParser parser = null;
    for (int field = 0; field < query.output().size(); field++) {
      Attribute column = query.output().apply(field);
      Optional<Unparsed> found =
          column.dataType() instanceof VariantType
                  && Collections.frequency(Trees.ids(query.output()), column.exprId()) == 1
              ? unparsed(plan, column)
              : Optional.empty();
      // A writer has one parser for all its columns.
      if (found.isPresent() && (parser == null || parser.equals(found.get().parser))) {
        plan = found.get().plan;
        parser = found.get().parser;
        fields.add(field);
      }
    }
    return new JsonColumns(plan, fields, parser);
  }

  private static Optional<Unparsed> unparsed(LogicalPlan plan, Attribute column) {
    if (plan instanceof Project project) {
      return inProjection(project, column);
    } else if (plan instanceof LogicalRelation relation) {
      return NativeJson.lineParser(relation)
          .filter(unused -> relation.output().head().exprId().equals(column.exprId()))
          .map(parser -> asLines(relation, parser));
    }
    boolean passes =
        MOVING_ROWS.contains(plan.getClass())
            && !Trees.references(Scala.list(plan.expressions())).contains(column.exprId());
    return (passes ? unparsed(plan.children().head(), column) : Optional.<Unparsed>empty())
        .map(below -> new Unparsed(plan.mapChildren(old -> below.plan), below.text, below.parser));
  }

  private static Optional<Unparsed> inProjection(Project project, Attribute column) {
    List<NamedExpression> columns = new ArrayList<>(Scala.list(project.projectList()));
    List<ExprId> ids = Trees.ids(project.output());
    int position = ids.indexOf(column.exprId());
    Expression value =
        columns.get(position) instanceof Alias alias
            ? alias.child()
            : (Expression) columns.get(position);
    Optional<Unparsed> below = Optional.empty();
    Expression text = null;
    if (value instanceof Attribute input && occurrences(project, input) == 1) {
      below = unparsed(project.child(), input);
      text = below.map(Unparsed::text).orElse(null);
    } else if (isPlainParse(value) && occurrencesBeneath(project, value) == 1) {
      List<Expression> arguments = Scala.list(value.children());
      boolean validates = arguments.size() > 3 && arguments.get(3).equals(Literal.TrueLiteral());
      below = Optional.of(new Unparsed(project.child(), null, new ParseJson(validates)));
      text = ParseCalls.text(value);
    }
    if (below.isEmpty()) {
      return below;
    }
    Attribute result = Trees.newColumn(column.name(), text.dataType());
    columns.set(position, Trees.alias(text, result));
    Project changed = new Project(Scala.seq(columns), below.get().plan);
    return Optional.of(
        new Unparsed(changed, columns.get(position).toAttribute(), below.get().parser));
  }

  /**
   * Whether an expression is a {@code parse_json} that the writer can take over. It can't take over
   * {@code try_parse_json}, or a call that allows duplicate keys.
   */
  private static boolean isPlainParse(Expression value) {
    return value instanceof StaticInvoke call
        && ParseCalls.isParse(call)
        && !ParseCalls.allowsDuplicateKeys(call)
        && call.arguments().apply(2).equals(Literal.TrueLiteral())
        && ParseCalls.text(call).dataType() instanceof StringType;
  }

  /**
   * Counts a call's occurrences in a projection and in the filter directly beneath it. A call that
   * occurs more than once is not left to the writer, since its text would then be parsed twice.
   */
  private static long occurrencesBeneath(Project project, Expression call) {
    return occurrences(project, call)
        + (project.child() instanceof Filter filter ? occurrences(filter, call) : 0);
  }

  private static long occurrences(LogicalPlan node, Expression wanted) {
    return Scala.list(node.expressions()).stream().mapToLong(it -> occurrences(it, wanted)).sum();
  }

  private static long occurrences(Expression expression, Expression wanted) {
    return expression.getClass() == wanted.getClass()
            && (expression.equals(wanted) || expression.semanticEquals(wanted))
        ? 1
        : Scala.list(expression.children()).stream().mapToLong(it -> occurrences(it, wanted)).sum();
  }

  private static Unparsed asLines(LogicalRelation relation, HostParser parser) {
    HadoopFsRelation files = (HadoopFsRelation) relation.relation();
    List<AttributeReference> output = new ArrayList<>(Scala.list(relation.output()));
    output.set(0, Trees.newColumn(output.get(0).name(), DataTypes.StringType));
    HadoopFsRelation lines =
        files.copy(
            files.location(),
            files.partitionSchema(),
            new StructType().add(output.get(0).name(), DataTypes.StringType),
            files.bucketSpec(),
            new NativeJson(files.fileFormat(), /* givesText= */ true),
            files.options(),
            files.sparkSession());
    return new Unparsed(
        relation.copy(
            lines,
            Scala.seq(output),
            relation.catalogTable(),
            relation.isStreaming(),
            relation.stream()),
        output.get(0),
        parser);
  }
}
