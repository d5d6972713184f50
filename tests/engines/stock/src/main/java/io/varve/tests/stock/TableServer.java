package io.varve.tests.stock;

import io.varve.tests.stock.StockTables.Row;
import io.varve.tests.support.StockProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.spark.types.variant.Variant;

/** The other end of {@link StockTables}. */
final class TableServer {
  private static final HadoopTables ICEBERG = new HadoopTables(new Configuration());

  private TableServer() {}

  public static void main(String[] arguments) {
    StockProcess.serve(TableServer::new);
  }

  List<Row> iceberg(String folder, String branch) throws IOException {
    Table table = ICEBERG.load(folder);
    Map<String, Integer> orders = new HashMap<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().useRef(branch).planFiles()) {
      tasks.forEach(
          task ->
              orders.put(
                  task.file().location(),
                  Objects.requireNonNullElse(task.file().sortOrderId(), 0)));
    }
    Schema schema =
        TypeUtil.join(
            MetadataColumns.schemaWithRowLineage(table.schema()),
            new Schema(MetadataColumns.FILE_PATH));
    List<Row> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table)
            .useSnapshot(table.snapshot(branch).snapshotId())
            .project(schema)
            .build()) {
      for (Record record : records) {
        Map<String, String> values = new TreeMap<>();
        table
            .schema()
            .columns()
            .forEach(it -> values.compute(it.name(), (name, none) -> text(record.getField(name))));
        String file = record.getField("_file").toString();
        rows.add(
            new Row(
                values,
                record.getField("_row_id") + " " + record.getField("_last_updated_sequence_number"),
                file,
                orders.get(file)));
      }
    }
    return rows;
  }

  List<Row> paimon(String folder, String branch) throws IOException {
    FileStoreTable table =
        FileStoreTableFactory.create(
            LocalFileIO.create(), Options.fromMap(Map.of("path", folder, "branch", branch)));
    int width = table.rowType().getFieldCount();
    boolean tracks = table.coreOptions().rowTrackingEnabled();
    RowType type = tracks ? SpecialFields.rowTypeWithRowTracking(table.rowType()) : table.rowType();
    ReadBuilder read = table.newReadBuilder().withReadType(type);
    List<Row> rows = new ArrayList<>();
    for (Split split : read.newScan().plan().splits()) {
      String bucket = ((DataSplit) split).bucketPath();
      read.newRead()
          .createReader(split)
          .forEachRemaining(
              row ->
                  rows.add(
                      new Row(
                          values(row, table.rowType()),
                          tracks ? row.getLong(width) + " " + row.getLong(width + 1) : "",
                          bucket,
                          0)));
    }
    return rows;
  }

  private static Map<String, String> values(InternalRow row, RowType type) {
    Map<String, String> values = new TreeMap<>();
    for (int i = 0; i < type.getFieldCount(); i++) {
      Object value = InternalRowUtils.get(row, i, type.getTypeAt(i));
      if (value instanceof InternalArray array) {
        DataType element = ((ArrayType) type.getTypeAt(i)).getElementType();
        value =
            IntStream.range(0, array.size())
                .mapToObj(at -> InternalRowUtils.get(array, at, element))
                .toList();
      }
      if (value != null) {
        values.put(type.getFieldNames().get(i), text(value));
      }
    }
    return values;
  }

  private static String text(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(TableServer::text).toList().toString();
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    } else if (value instanceof Timestamp time) {
      return Instant.ofEpochMilli(time.getMillisecond()).toString();
    } else if (value instanceof org.apache.paimon.data.variant.Variant variant) {
      return typed(new Variant(variant.value(), variant.metadata()));
    } else if (value instanceof org.apache.iceberg.variants.Variant variant) {
      byte[] bytes = new byte[variant.value().sizeInBytes()];
      byte[] metadata = new byte[variant.metadata().sizeInBytes()];
      variant.value().writeTo(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0);
      variant.metadata().writeTo(ByteBuffer.wrap(metadata).order(ByteOrder.LITTLE_ENDIAN), 0);
      return typed(new Variant(bytes, metadata));
    }
    return Objects.toString(value, null);
  }

  /** JSON with sorted keys, in which only a decimal has a point and only a double an exponent. */
  private static String typed(Variant value) {
    return switch (value.getType()) {
      case OBJECT ->
          "{"
              + String.join(
                  ",",
                  IntStream.range(0, value.objectSize())
                      .mapToObj(value::getFieldAtIndex)
                      .map(field -> '"' + field.key + "\":" + typed(field.value))
                      .sorted()
                      .toList())
              + "}";
      case ARRAY ->
          "["
              + String.join(
                  ",",
                  IntStream.range(0, value.arraySize())
                      .mapToObj(i -> typed(value.getElementAtIndex(i)))
                      .toList())
              + "]";
      case DECIMAL ->
          value.getDecimal().setScale(Math.max(1, value.getDecimal().scale())).toPlainString();
      case DOUBLE -> value.getDouble() + "e0";
      default -> value.toJson(ZoneOffset.UTC);
    };
  }
}
