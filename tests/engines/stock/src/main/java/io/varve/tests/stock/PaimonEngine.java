package io.varve.tests.stock;

import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.VariantMetadataUtils.VariantRowTypeBuilder;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.spark.types.variant.Variant;

/** Paimon's Java reader. */
final class PaimonEngine implements Engine {
  private static Table table(String folder) {
    return FileStoreTableFactory.create(LocalFileIO.create(), new Path(folder));
  }

  private static void scan(Table table, RowType type, Consumer<InternalRow> rows)
      throws IOException {
    ReadBuilder read = table.newReadBuilder().withReadType(type);
    read.newRead().createReader(read.newScan().plan()).forEachRemaining(rows);
  }

  @Override
  public void read(String folder, BiConsumer<Long, Variant> rows) throws IOException {
    Table table = table(folder);
    scan(
        table,
        table.rowType().project("id", "payload"),
        row ->
            rows.accept(
                row.getLong(0),
                new Variant(row.getVariant(1).value(), row.getVariant(1).metadata())));
  }

  /** With Paimon's own pushdown, which reads only the paths' columns. */
  @Override
  public long[] countValues(String folder, List<TypedPath> paths) throws IOException {
    Table table = table(folder);
    VariantRowTypeBuilder extractions = VariantRowTypeBuilder.builder();
    paths.forEach(path -> extractions.field(type(path.type()), path.path(), false, "UTC"));
    long[] counts = new long[paths.size()];
    scan(
        table,
        new RowType(List.of(table.rowType().getField("payload").newType(extractions.build()))),
        row -> {
          InternalRow values = row.getRow(0, counts.length);
          for (int i = 0; i < counts.length; i++) {
            counts[i] += values.isNullAt(i) ? 0 : 1;
          }
        });
    return counts;
  }

  private static DataType type(String name) {
    return switch (name) {
      case "string" -> DataTypes.STRING();
      case "int" -> DataTypes.INT();
      case "bigint" -> DataTypes.BIGINT();
      case "double" -> DataTypes.DOUBLE();
      default -> throw new IllegalArgumentException(name);
    };
  }
}
