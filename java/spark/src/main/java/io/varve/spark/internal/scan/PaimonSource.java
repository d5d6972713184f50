package io.varve.spark.internal.scan;

import io.varve.internal.Column;
import io.varve.internal.RequestSpec;
import io.varve.paimon.internal.PaimonColumns;
import io.varve.paimon.internal.SplitTasks;
import io.varve.spark.internal.Scala;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.paimon.spark.PaimonInputPartition;
import org.apache.paimon.spark.PaimonScan;
import org.apache.paimon.spark.util.OptionUtils;
import org.apache.paimon.table.AppendOnlyFileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;

/** The splits that Paimon's scan plans. */
public final class PaimonSource implements TableSource {
  private final Table table;

  private PaimonSource(Table table) {
    this.table = table;
  }

  public static TableSource of(Scan stock, boolean readsFileName) throws LeftToStock {
    PaimonScan scan = (PaimonScan) stock;
    Table table = scan.table();
    LeftToStock.unless(
        table instanceof AppendOnlyFileStoreTable || table instanceof PrimaryKeyFileStoreTable,
        "it is not a plain Paimon table");
    LeftToStock.unless(!readsFileName, "the query asks for the name of a Paimon file");
    LeftToStock.unless(!scan.coreOptions().queryAuthEnabled(), "the catalog authorizes each query");
    LeftToStock.unless(!scan.coreOptions().dataEvolutionEnabled(), "the table has data evolution");
    LeftToStock.unless(
        scan.pushedVectorSearch().isEmpty()
            && scan.pushedHybridSearch().isEmpty()
            && scan.pushedFullTextSearch().isEmpty(),
        "it is a search");
    LeftToStock.unless(
        scan.pushedVariantExtractions().isEmpty() && scan.pushedMapSelectedKeys().isEmpty(),
        "Paimon has pushed down paths or map keys");
    LeftToStock.unless(
        scan.readBuilder().readType().getFieldTypes().stream()
            .noneMatch(type -> type.is(DataTypeRoot.BLOB)),
        "it reads a blob");
    LeftToStock.unless(
        !OptionUtils.legacyTimestampMappingEnabled(), "timestamps have their legacy mapping");
    return new PaimonSource(table);
  }

  @Override
  public List<Column> columns() {
    return PaimonColumns.of(table.rowType());
  }

  @Override
  public boolean supplies(String column) {
    return false;
  }

  /** Overlapping files are merged on their keys alone, and then read one after another. */
  @Override
  public boolean keepsOrder() {
    return false;
  }

  /** Paimon's manifests have no Variant bounds. */
  @Override
  public int filesSkipped(InputPartition partition, RequestSpec request) {
    return 0;
  }

  @Override
  public Reader reader() {
    return new Splits(table);
  }

  private record Splits(Table table) implements Reader {
    @Override
    public Iterator<Piece> pieces(InputPartition partition, RequestSpec request) {
      SplitTasks tasks = new SplitTasks(table);
      return Scala.list(((PaimonInputPartition) partition).splits()).stream()
          .map(split -> new Piece(tasks.lazily(split), Map.of()))
          .iterator();
    }
  }
}
