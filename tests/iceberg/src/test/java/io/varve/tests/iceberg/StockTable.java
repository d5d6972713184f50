package io.varve.tests.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.varve.Shredding;
import io.varve.iceberg.VarveIceberg;
import io.varve.iceberg.internal.host.FileInput;
import io.varve.internal.host.Settings;
import io.varve.internal.scan.FileLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.Variant;

/** Looks at a table of {@code id} and {@code payload} with Varve switched off. */
record StockTable(Table table) {
  static StockTable create(Path folder, NestedField... moreColumns) {
    List<NestedField> columns = new ArrayList<>();
    columns.add(optional(1, "id", Types.LongType.get()));
    columns.add(optional(2, "payload", Types.VariantType.get()));
    columns.addAll(List.of(moreColumns));
    return new StockTable(
        new HadoopTables()
            .buildTable(folder.toString(), new Schema(columns))
            .withProperties(VarveIceberg.tableProperties("payload", Shredding.auto()))
            .create());
  }

  List<Record> rows() throws IOException {
    table.refresh();
    System.setProperty(Settings.ENABLED, "false");
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      return StreamSupport.stream(records.spliterator(), false)
          .sorted(Comparator.comparing(record -> record.get(0, Long.class)))
          .toList();
    } finally {
      System.clearProperty(Settings.ENABLED);
    }
  }

  /** Each row's {@code payload.n}, in the order of the ids. */
  List<Long> numbers() throws IOException {
    return rows().stream()
        .map(row -> row.get(1, Variant.class).value().asObject().get("n").asPrimitive().get())
        .map(number -> ((Number) number).longValue())
        .toList();
  }

  /** Who wrote the data files, by their footers: {@code varve} or {@code parquet-mr}. */
  Set<String> writers() throws IOException {
    table.refresh();
    Set<String> writers = new HashSet<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        String createdBy =
            FileLayout.read(FileInput.of(table.io().newInputFile(task.file()))).createdBy();
        writers.add(
            createdBy.toLowerCase(Locale.ROOT).contains("varve")
                ? "varve"
                : createdBy.substring(0, createdBy.indexOf(' ')));
      }
    }
    return writers;
  }
}
