package io.varve.spark.internal.formats.paimon;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.paimon.spark.schema.SparkSystemColumns;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Translates the function that applies the clauses of Paimon's MERGE into a filter and two
 * projections. Unlike the function, these operators show which of the target's Variants reach the
 * writer without being looked at.
 */
final class PaimonMerge {
  /** The column that says whether a row's file is being rewritten. */
  private static final String FILE_TOUCHED = "_file_touched_col_";

  /** The kind of change that Paimon gives a row that is not to be written. */
  private static final Literal NO_CHANGE = new Literal((byte) -1, DataTypes.ByteType);

  private static final Literal DROP = number(-1);

  private final PaimonMembers.Merge merge;
  private final Map<ExprId, Attribute> columns = new HashMap<>();
  // These are the rows that the function may return. The first projection chooses one by its
  // position.
  private final List<List<Expression>> results = new ArrayList<>();

  private PaimonMerge(PaimonMembers.Merge merge, LogicalPlan joined) {
    this.merge = merge;
    Scala.list(joined.output()).forEach(column -> columns.put(column.exprId(), column));
  }

  /** Returns nothing for another function, or for clauses that are not plain expressions. */
  static Optional<LogicalPlan> asOperators(
      Object function, LogicalPlan joined, List<Attribute> output) {
    return PaimonMembers.merge(function)
        .flatMap(merge -> new PaimonMerge(merge, joined).plan(joined, output));
  }

  private Optional<LogicalPlan> plan(LogicalPlan joined, List<Attribute> output) {
    List<Attribute> touched =
        Scala.list(merge.joined()).stream()
            .filter(column -> column.name().equals(FILE_TOUCHED))
            .toList();
    if (touched.size() != 1) {
      return Optional.empty();
    }
    Expression unchanged = new If(touched.get(0), choose(merge.kept()), DROP);
    Expression choice =
        new If(
            merge.lacksSource(),
            first(merge.notMatchedBySource(), unchanged),
            new If(
                merge.lacksTarget(),
                first(merge.notMatched(), unchanged),
                first(merge.matched(), unchanged)));
    if (!Stream.concat(Stream.of(choice), results.stream().flatMap(List::stream))
        .allMatch(this::isPlain)) {
      return Optional.empty();
    }

    Attribute chosen = Trees.newColumn("merge_clause", DataTypes.IntegerType);
    List<NamedExpression> withChoice = new ArrayList<>(Scala.list(joined.output()));
    withChoice.add(Trees.alias(Trees.substitute(choice, columns), chosen));
    LogicalPlan kept =
        new Filter(new Not(new EqualTo(chosen, DROP)), new Project(Scala.seq(withChoice), joined));
    List<NamedExpression> values = new ArrayList<>();
    for (Attribute column : output) {
      Expression value = valueOf(column, chosen);
      if (!value.resolved()
          || !DataType.equalsIgnoreNullability(value.dataType(), column.dataType())) {
        return Optional.empty();
      }
      values.add(Trees.alias(value, column));
    }
    return Optional.of(new Project(Scala.seq(values), kept));
  }

  private Expression first(PaimonMembers.Clauses clauses, Expression otherwise) {
    Expression choice = otherwise;
    for (int i = clauses.conditions().size() - 1; i >= 0; i--) {
      choice = new If(clauses.conditions().apply(i), choose(clauses.rows().apply(i)), choice);
    }
    return choice;
  }

  private Literal choose(Seq<Expression> result) {
    List<Expression> row =
        Scala.list(result).stream()
            .map(value -> value instanceof Alias alias ? alias.child() : value)
            .toList();
    if (row.get(positionOf(SparkSystemColumns.ROW_KIND_COL())).equals(NO_CHANGE)) {
      return DROP;
    }
    results.add(row);
    return number(results.size() - 1);
  }

  private Expression valueOf(Attribute column, Attribute chosen) {
    List<Tuple2<Expression, Expression>> branches = new ArrayList<>();
    for (List<Expression> row : results) {
      Expression value = row.get(positionOf(column.name()));
      branches.add(
          new Tuple2<>(
              new EqualTo(chosen, number(branches.size())),
              value instanceof Literal literal && literal.value() == null
                  ? new Literal(null, column.dataType())
                  : Trees.substitute(value, columns)));
    }
    return new CaseWhen(Scala.seq(branches), Option.empty());
  }

  private int positionOf(String column) {
    return merge.result().fieldIndex(column);
  }

  /**
   * Whether an expression means the same in an operator as in Paimon's function, which evaluates it
   * with no help from the planner. It must be deterministic, use only the join's columns, and have
   * no part that the planner would have to replace.
   */
  private boolean isPlain(Expression expression) {
    return expression.deterministic()
        && columns.keySet().containsAll(Trees.references(List.of(expression)))
        && !Trees.contains(
            expression, part -> part instanceof Unevaluable && !(part instanceof Attribute));
  }

  private static Literal number(int value) {
    return new Literal(value, DataTypes.IntegerType);
  }
}
