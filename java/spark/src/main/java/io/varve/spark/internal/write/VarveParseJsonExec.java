package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.UnaryOperatorExec;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.Function1;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * Parses the texts of some calls natively, a batch of rows at a time. An output row has the columns
 * that are passed through, and then two columns for each call. The first is the Variant, and the
 * second is the text if native code gave no Variant. The rows are not {@code UnsafeRow}s, so a
 * projection must follow.
 */
public final class VarveParseJsonExec extends UnaryOperatorExec {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // Scala's sequences are serializable.
  private final Seq<Expression> calls;

  @SuppressWarnings("serial")
  private final Seq<Attribute> carried;

  @SuppressWarnings("serial")
  private final Seq<Attribute> results;

  private final SQLMetric parsed;
  private final SQLMetric leftToSpark;

  public VarveParseJsonExec(
      Seq<Expression> calls, Seq<Attribute> carried, Seq<Attribute> results, SparkPlan child) {
    super(child);
    this.calls = calls;
    this.carried = carried;
    this.results = results;
    // Spark also copies plans on executors, where there is no session.
    this.parsed =
        session() == null ? null : SQLMetrics.createMetric(sparkContext(), "Varve: texts parsed");
    this.leftToSpark =
        session() == null
            ? null
            : SQLMetrics.createMetric(sparkContext(), "Varve: texts left to Spark's parser");
  }

  @Override
  protected List<Object> arguments() {
    return List.of(calls, carried, results, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new VarveParseJsonExec(calls, carried, results, newChild);
  }

  @Override
  protected SparkPlan equivalent() {
    return child;
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(
        Stream.of(carried, results).flatMap(part -> Scala.list(part).stream()).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(Scala.list(results)));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return parsed == null
        ? super.metrics()
        : Scala.map(Map.of("varve_parsed", parsed, "varve_left_to_spark", leftToSpark));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Expression> all = Scala.list(calls);
    ParsingIterator.Plan plan =
        new ParsingIterator.Plan(
            bind(all.stream().map(ParseCalls::text).toList()),
            all.stream().map(ParseCalls::allowsDuplicateKeys).toList(),
            bind(Scala.list(carried)));
    return child
        .execute()
        .mapPartitions(
            new Partitions(plan, parsed, leftToSpark), false, ClassTag.apply(InternalRow.class));
  }

  private Seq<Expression> bind(List<? extends Expression> expressions) {
    return BindReferences.bindReferences(
        Scala.<Expression>seq(expressions),
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(child.output()));
  }

  private record Partitions(ParsingIterator.Plan plan, SQLMetric parsed, SQLMetric leftToSpark)
      implements Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
      return ParsingIterator.of(rows, plan, isParsed -> (isParsed ? parsed : leftToSpark).add(1));
    }
  }
}
