package io.varve.spark.internal.write;

import io.varve.internal.host.Settings;
import io.varve.spark.internal.formats.Formats;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.OptionalRule;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.scan.NativeTypes;
import io.varve.spark.internal.spi.TableFormat;
import io.varve.spark.internal.spi.TableWrite;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceData;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VariantType;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.OptionConverters;

/**
 * Plans the V2 writes of tables with a Variant. Each gets Spark's own operator, with Varve's
 * writers inside it, and with a query that leaves the parsing or the copying of Variants to those
 * writers.
 */
@SuppressWarnings("deprecation") // Spark still plans each micro-batch as a WriteToDataSourceV2.
public final class PlanNativeWrites extends SparkStrategy {
  private final SparkSession session;

  public PlanNativeWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    Optional<Command> command = Command.of(plan);
    if (command.isEmpty()) {
      return Scala.seq(List.of());
    }
    Prepare prepare = new Prepare(command.get());
    LogicalPlan query = prepare.apply(plan.children().head());
    return Scala.seq(
        prepare.isDone() ? List.of(planned(plan, query, prepare.write)) : List.<SparkPlan>of());
  }

  /** The operators' arguments differ between versions of Spark, so they are found by type. */
  private SparkPlan planned(LogicalPlan command, LogicalPlan query, NativeWrite write) {
    SparkPlan stock =
        new DataSourceV2Strategy((org.apache.spark.sql.classic.SparkSession) session)
            .apply(command)
            .head();
    Object[] arguments = new Object[stock.productArity()];
    for (int i = 0; i < arguments.length; i++) {
      Object argument = stock.productElement(i);
      if (argument instanceof PlanLater) {
        argument = new PlanLater(query);
      } else if (argument instanceof Write own) {
        argument = write.wrap(own);
      } else if (argument instanceof BatchWrite own) {
        argument = write.wrap(own);
      } else if (argument instanceof Seq<?> metrics && command instanceof WriteToDataSourceV2) {
        argument =
            Scala.seq(
                Stream.concat(Scala.list(metrics).stream(), WriteMetrics.ALL.stream()).toList());
      }
      arguments[i] = argument;
    }
    return stock.makeCopy(arguments);
  }

  /**
   * A write of whole rows.
   *
   * @param write the format's {@link Write}, or what writes its stream
   * @param fields for each field of a written row, its position in the query's output
   */
  record Command(Table table, Object write, List<Integer> fields, boolean replacesRows) {
    private static final Set<Class<?>> OF_WHOLE_QUERIES =
        Set.of(AppendData.class, OverwriteByExpression.class, OverwritePartitionsDynamic.class);

    static Optional<Command> of(LogicalPlan plan) {
      if (plan instanceof WriteToDataSourceV2 stream
          && stream.batchWrite() instanceof MicroBatchWrite batch
          && stream.relation().isDefined()) {
        return of(stream.relation().get(), batch.writeSupport(), all(stream.query()), false);
      } else if (plan instanceof ReplaceData replace && replace.write().isDefined()) {
        List<Integer> fields =
            Scala.list(replace.projections().rowProjection().colOrdinals()).stream()
                .map(Integer.class::cast)
                .toList();
        return of(replace.originalTable(), replace.write().get(), fields, true);
      } else if (OF_WHOLE_QUERIES.contains(plan.getClass())) {
        V2WriteCommand command = (V2WriteCommand) plan;
        return OptionConverters.toJava(writeOf(plan))
            .flatMap(write -> of(command.table(), write, all(command.query()), false));
      }
      return Optional.empty();
    }

    private static Optional<Command> of(
        NamedRelation target, Object write, List<Integer> fields, boolean replacesRows) {
      return target instanceof DataSourceV2Relation relation
          ? Optional.of(new Command(relation.table(), write, fields, replacesRows))
          : Optional.empty();
    }

    private static Option<Write> writeOf(LogicalPlan plan) {
      if (plan instanceof AppendData append) {
        return append.write();
      }
      return plan instanceof OverwriteByExpression overwrite
          ? overwrite.write()
          : ((OverwritePartitionsDynamic) plan).write();
    }

    static List<Integer> all(LogicalPlan query) {
      return IntStream.range(0, query.output().size()).boxed().toList();
    }
  }

  /** Rewrites the query of one write, and makes the write that takes the new query's rows. */
  static final class Prepare extends OptionalRule<LogicalPlan> {
    private final Command command;
    private NativeWrite write;
    private boolean passed;

    Prepare(Command command) {
      this.command = command;
    }

    @Override
    protected boolean concerns(LogicalPlan query) {
      return NativeTypes.hasVariant(query.schema())
          && Formats.find(format -> format.owns(command.table)).isPresent()
          && Settings.enabled(command.table.properties())
          && Hosts.obstacle().isEmpty();
    }

    @Override
    protected LogicalPlan rewrite(LogicalPlan query) {
      TableFormat format = Formats.find(each -> each.owns(command.table)).orElseThrow();
      // If the format keeps its own writer, Varve's hook in the format reports the reason.
      Optional<TableWrite> own =
          format.obstacle(command.write.getClass().getClassLoader()).isPresent()
              ? Optional.empty()
              : format.write(command.write);
      if (own.isEmpty()) {
        return query;
      }
      JsonColumns texts = command.replacesRows ? JsonColumns.none(query) : JsonColumns.in(query);
      CarriedColumns carried =
          CarriedColumns.in(
              texts.query(),
              command.fields,
              command.table,
              command.write instanceof Write batch
                  ? CarriedColumns.Requires.of(batch)
                  : CarriedColumns.Requires.ORDER);
      List<Attribute> output = Scala.list(carried.query().output());
      write =
          new NativeWrite(
              format,
              own.get(),
              command.fields.stream().map(field -> output.get(field).dataType()).toList(),
              () ->
                  new WriteInput(texts.fields(), texts.parser(), carried.fields(), carried.files()),
              "parses="
                  + names(output, texts.fields())
                  + ", copies="
                  + names(output, carried.fields().keySet()),
              command.table.properties());
      return carried.query();
    }

    private List<String> names(List<Attribute> output, Set<Integer> fields) {
      return fields.stream().sorted().map(it -> output.get(command.fields.get(it)).name()).toList();
    }

    /** Allows the rewritten query to return JSON text where the original returned a Variant. */
    @Override
    protected boolean isSame(Attribute wanted, Attribute given) {
      return super.isSame(wanted, given)
          || (wanted.dataType() instanceof VariantType && given.dataType() instanceof StringType);
    }

    @Override
    protected void passedChecks() {
      passed = true;
    }

    NativeWrite write() {
      return write;
    }

    boolean isDone() {
      return passed && write != null;
    }
  }
}
