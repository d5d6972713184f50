package io.varve.spark.internal.plan;

import io.varve.Term;
import io.varve.internal.host.Library;
import io.varve.internal.host.Notices;
import io.varve.internal.host.Settings;
import io.varve.internal.model.Column;
import io.varve.spark.internal.formats.Formats;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.scan.LeftToStock;
import io.varve.spark.internal.scan.NativeScan;
import io.varve.spark.internal.scan.NativeTypes;
import io.varve.spark.internal.scan.Pushdown;
import io.varve.spark.internal.scan.TableSource;
import io.varve.spark.internal.spi.TableFormat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Scan;
import scala.Option;
import scala.collection.immutable.Seq;

/** The scan of a table that has a Variant column. */
final class TableLeaf extends Leaf {
  private final TableRelation relation;
  private final TableSource source;
  private final QueryTraits traits;

  private TableLeaf(TableRelation relation, TableSource source, QueryTraits traits) {
    super(relation.output(), source.columns());
    this.relation = relation;
    this.source = source;
    this.traits = traits;
  }

  /** Whether a scan is still the format's own, of a table with a Variant. */
  static boolean isCandidate(TableRelation relation) {
    return formatOf(relation).isPresent() && NativeTypes.hasVariant(relation.tableSchema());
  }

  static Optional<Leaf> claim(TableRelation relation, QueryTraits traits) {
    if (!isCandidate(relation)) {
      return Optional.empty();
    }
    TableFormat format = formatOf(relation).orElseThrow();
    Map<String, String> properties = format.properties(relation.table());
    if (!Settings.enabled(properties)) {
      return Optional.of(new StockLeaf(relation, Settings.ENABLED + " is false"));
    }
    try {
      return Optional.of(new TableLeaf(relation, open(format, relation, traits), traits));
    } catch (LeftToStock reason) {
      Notices.fallBack(reason.getMessage(), properties);
      return Optional.of(new StockLeaf(relation, reason.getMessage()));
    }
  }

  private static Optional<TableFormat> formatOf(TableRelation relation) {
    return Formats.find(format -> format.canReplace(relation.scan(), relation.table()));
  }

  private static TableSource open(TableFormat format, TableRelation relation, QueryTraits traits)
      throws LeftToStock {
    LeftToStock.ifPresent(Library.failure());
    Scan scan = relation.scan();
    LeftToStock.ifPresent(format.obstacle(scan.getClass().getClassLoader()));
    TableSource source = format.source(scan, relation.node().isStreaming(), traits.readsFileName());
    LeftToStock.ifPresent(Column.tooDeep(source.columns()));
    for (AttributeReference column : relation.output()) {
      if (!source.supplies(column.name())) {
        NativeTypes.require(source.columns(), column.name(), column.dataType());
      }
    }
    return source;
  }

  @Override
  Optional<Pushdown> pushdownOf(LogicalPlan scan) {
    // Spark relies on the columns by which a scan is partitioned or sorted.
    TableRelation node = TableRelation.of(scan).orElseThrow();
    return node.partitioning().forall(Seq::isEmpty) && node.ordering().forall(Seq::isEmpty)
        ? Optional.of(nativeScan(scan).pushdown())
        : Optional.empty();
  }

  @Override
  LogicalPlan aggregated(LogicalPlan scan, List<AttributeReference> columns, Pushdown pushdown) {
    return relation.with(
        nativeScan(scan).with(schemaOf(columns), pushdown), columns, Option.empty());
  }

  private static NativeScan nativeScan(LogicalPlan scan) {
    return (NativeScan) TableRelation.of(scan).orElseThrow().scan();
  }

  @Override
  LogicalPlan read(Demand demand, PushedFilter filter) {
    Option<Seq<SortOrder>> ordering = source.keepsOrder() ? relation.ordering() : Option.empty();
    Set<ExprId> kept = new HashSet<>(demand.columns());
    ordering.foreach(keys -> kept.addAll(Trees.references(Scala.list(keys))));
    relation.partitioning().foreach(keys -> kept.addAll(Trees.references(Scala.list(keys))));

    List<AttributeReference> output = new ArrayList<>(relation.output());
    output.removeIf(column -> !kept.contains(column.exprId()));
    Map<String, Term> paths = new LinkedHashMap<>();
    added(demand, relation.output())
        .forEach(
            (column, term) -> {
              output.add(column);
              paths.put(column.name(), term);
            });
    boolean keepPartitions = traits.seesPartitionNumbers() || relation.partitioning().isDefined();
    Scan scan =
        new NativeScan(
            relation.scan(),
            source,
            schemaOf(output),
            pushdown(demand, output, paths, filter, traits.zone()),
            keepPartitions,
            formatOf(relation).orElseThrow().properties(relation.table()));
    return relation.with(scan, output, ordering);
  }
}
