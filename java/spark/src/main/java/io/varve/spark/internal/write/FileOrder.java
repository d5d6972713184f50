package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.scan.RowReference;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import scala.Option;

/** Brings rows with {@link RowReference}s back into the order of the files that they refer to. */
final class FileOrder {
  /**
   * The name of an entry in the sort key's metadata. The entry estimates the bytes that a row's
   * Variants would have taken in a shuffle, which {@link SizeWriteTasks} needs.
   */
  static final String VALUE_BYTES = "varve.value-bytes";

  private FileOrder() {}

  /** Sends the rows of each scanned split to one task. */
  static LogicalPlan shuffled(LogicalPlan rows, List<Attribute> carried) {
    return new RebalancePartitions(
        Scala.seq(List.of(shuffleKey(carried))), rows, Option.empty(), Option.empty());
  }

  /** Sorts each task's rows. The key is a column, so that it is computed once for each row. */
  static LogicalPlan sorted(LogicalPlan rows, List<Attribute> carried, double valueBytes) {
    Attribute key =
        Trees.newColumn("file_order", DataTypes.LongType)
            .withMetadata(new MetadataBuilder().putDouble(VALUE_BYTES, valueBytes).build());
    List<NamedExpression> columns = List.copyOf(Scala.list(rows.output()));
    List<NamedExpression> withKey = new ArrayList<>(columns);
    withKey.add(Trees.alias(sortKey(carried), key));
    SortOrder order =
        new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of()));
    return new Project(
        Scala.seq(columns),
        new Sort(
            Scala.seq(List.of(order)),
            /* global= */ false,
            new Project(Scala.seq(withKey), rows),
            Option.empty()));
  }

  private static Expression shuffleKey(List<Attribute> carried) {
    List<Expression> keys = carried.stream().map(column -> call("shuffleKey", column)).toList();
    return keys.size() == 1 ? keys.get(0) : new Least(Scala.seq(keys));
  }

  private static Expression sortKey(List<Attribute> carried) {
    List<Expression> keys = carried.stream().map(column -> call("sortKey", column)).toList();
    return keys.size() == 1
        ? keys.get(0)
        : call("combinedKey", new Least(Scala.seq(keys)), new Greatest(Scala.seq(keys)));
  }

  private static Expression call(String method, Expression... arguments) {
    return new StaticInvoke(
        RowReference.class,
        DataTypes.LongType,
        method,
        Scala.seq(List.of(arguments)),
        Scala.seq(List.of()),
        /* propagateNull= */ false,
        /* returnNullable= */ false,
        /* isDeterministic= */ true,
        Option.empty());
  }
}
