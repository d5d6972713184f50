package io.varve.spark.internal.write;

import io.varve.spark.internal.formats.Formats;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Shim;
import io.varve.spark.internal.host.Trees;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.execution.DeserializeToObjectExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.VariantType;

/**
 * Leaves the parsing of {@code parse_json}, or of a JSON file, to the native writer that it feeds
 * directly. That saves encoding each Variant only to take it apart again.
 */
final class DeferParsing {
  private DeferParsing() {}

  /** Rewrites an operator if it is such a write, and otherwise returns it unchanged. */
  static SparkPlan in(SparkPlan plan) {
    if (Formats.find(format -> format.isWrite(plan)).isEmpty()) {
      return plan;
    }
    return plan.mapChildren(
        input ->
            (input instanceof DeserializeToObjectExec objects
                    ? offering(objects.child(), rows -> input.mapChildren(unused -> rows))
                    : offering(input, UnaryOperator.identity()))
                .orElse(input));
  }

  /** {@code handOver} adds what stands between the rows and the write. */
  private static Optional<SparkPlan> offering(SparkPlan rows, UnaryOperator<SparkPlan> handOver) {
    SparkPlan input = rows;
    while (input instanceof ProjectExec project && onlyPassesVariants(project)) {
      input = project.child();
    }
    if (input instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof NativeJson json
        && NativeJson.parser(scan).givesEveryRow()) {
      SparkPlan lines = Shim.withFormat(scan, new NativeJson(json.stock(), /* defers= */ true));
      return Optional.of(
          new VarveOfferJsonExec(NativeJson.parser(scan), handOver.apply(withLeaf(rows, lines))));
    }

    SparkPlan deferring = inProjection(rows);
    boolean validates =
        deferring.exists(node -> node.expressions().exists(DeferParsing::validatesUnicode));
    return deferring.fastEquals(rows)
        ? Optional.empty()
        : Optional.of(
            new VarveOfferJsonExec(
                new VarveParseInWriter.Fallback(validates), handOver.apply(deferring)));
  }

  private static SparkPlan withLeaf(SparkPlan chain, SparkPlan leaf) {
    return chain.children().isEmpty() ? leaf : chain.mapChildren(input -> withLeaf(input, leaf));
  }

  private static boolean onlyPassesVariants(ProjectExec project) {
    return Scala.list(project.projectList()).stream()
        .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
        .allMatch(
            value ->
                value instanceof Attribute
                    || !value.references().exists(read -> read.dataType() instanceof VariantType));
  }

  private static boolean validatesUnicode(Expression column) {
    return Trees.contains(
        column,
        part ->
            part instanceof StaticInvoke call
                && call.staticObject() == VarveParseInWriter.class
                && call.arguments().size() > 3
                && call.arguments().apply(3).equals(Literal.TrueLiteral()));
  }

  private static SparkPlan inProjection(SparkPlan plan) {
    if (!(plan instanceof ProjectExec project)) {
      return plan;
    }
    // Spark keeps a projection apart from the one above it if it makes ids or random numbers.
    if (onlyPassesVariants(project)
        && project.child() instanceof ProjectExec
        && !project.expressions().exists(it -> Trees.contains(it, ParseCalls::isParse))) {
      return project.mapChildren(DeferParsing::inProjection);
    }
    List<NamedExpression> columns =
        Scala.list(project.projectList()).stream().map(DeferParsing::inColumn).toList();
    ProjectExec deferring = new ProjectExec(Scala.seq(columns), project.child());
    deferring.copyTagsFrom(project);
    // A call whose result is looked into is parsed by batch, and then the others may as well be.
    return new ParseCalls(deferring.projectList()).calls().isEmpty()
            && !(project.child() instanceof FilterExec filter
                && Trees.contains(filter.condition(), ParseCalls::isParse))
        ? deferring
        : project;
  }

  /** {@code try_parse_json} stays, since the writer couldn't make its column null. */
  private static NamedExpression inColumn(NamedExpression column) {
    if (column instanceof Alias alias
        && alias.child() instanceof StaticInvoke call
        && ParseCalls.isParse(call)
        && !ParseCalls.allowsDuplicateKeys(call)
        && call.arguments().apply(2).equals(Literal.TrueLiteral())) {
      Expression deferred =
          call.copy(
              VarveParseInWriter.class,
              call.dataType(),
              call.functionName(),
              call.arguments(),
              call.inputTypes(),
              call.propagateNull(),
              call.returnNullable(),
              call.isDeterministic(),
              call.scalarFunction());
      return (NamedExpression) alias.withNewChildren(Scala.seq(List.of(deferred)));
    }
    return column;
  }
}
