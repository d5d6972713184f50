package io.varve.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.varve.Shredding;
import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import io.varve.iceberg.internal.host.FileInput;
import io.varve.internal.scan.FileLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/** Tables for tests, written and read through Iceberg's own API. */
final class Tables {
  static final Schema EVENTS =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "payload", Types.VariantType.get()));

  static final Map<String, String> SHREDDED =
      VarveIceberg.tableProperties("payload", Shredding.auto());

  private Tables() {}

  static Table create(Schema schema, Map<String, String> properties) {
    return create(schema, PartitionSpec.unpartitioned(), properties);
  }

  static Table create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize(
        "test", Map.of(CatalogProperties.WAREHOUSE_LOCATION, "/" + UUID.randomUUID()));
    catalog.createNamespace(Namespace.of("db"));
    return catalog
        .buildTable(TableIdentifier.of("db", "t"), schema)
        .withPartitionSpec(spec)
        .withProperty(TableProperties.FORMAT_VERSION, "3")
        .withProperties(properties)
        .create();
  }

  static Map<String, String> shredding(String paths) {
    return VarveIceberg.tableProperties("payload", Shredding.parse(paths));
  }

  static Map<String, String> with(Map<String, String> properties, String... keysAndValues) {
    Map<String, String> all = new HashMap<>(properties);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      all.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return all;
  }

  static Record record(Schema schema, Object... values) {
    Record record = GenericRecord.create(schema);
    for (int position = 0; position < values.length; position++) {
      record.set(position, values[position]);
    }
    return record;
  }

  /** Rows of {@link #EVENTS}, with ids from 0. A null text is SQL NULL. */
  static List<Record> events(String... json) {
    return IntStream.range(0, json.length)
        .mapToObj(
            id -> record(EVENTS, (long) id, json[id] == null ? null : Values.variant(json[id])))
        .toList();
  }

  /** Rows of {@link #EVENTS} in which {@code n} is the id, with some of each awkward case. */
  static List<Record> events(long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(id -> record(EVENTS, id, Values.variant(event(id))))
        .toList();
  }

  static String event(long id) {
    return """
        {"n":%d,"kind":"k%d","amount":%s,"trace":"%x","items":[{"qty":%d}],"rare%d":null}"""
        .formatted(
            id,
            id % 3,
            id % 17 == 5 ? "\"unknown\"" : id + ".25",
            id * 0x9E3779B97F4A7C15L,
            id % 5,
            id % 50);
  }

  /** Writes records through the format models, as Kafka Connect's sink does. */
  static List<DataFile> write(
      Table table, Schema schema, FileFormat format, Iterable<Record> records) throws IOException {
    FanoutDataWriter<Record> writer =
        new FanoutDataWriter<>(
            new GenericFileWriterFactory.Builder(table)
                .dataSchema(schema)
                .dataFileFormat(format)
                .build(),
            OutputFileFactory.builderFor(table, 0, 0).format(format).build(),
            table.io(),
            PropertyUtil.propertyAsLong(
                table.properties(), TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Long.MAX_VALUE));
    PartitionKey key = new PartitionKey(table.spec(), schema);
    InternalRecordWrapper internal = new InternalRecordWrapper(schema.asStruct());
    try (writer) {
      for (Record record : records) {
        key.partition(internal.wrap(record));
        writer.write(record, table.spec(), key);
      }
    }
    return writer.result().dataFiles();
  }

  static List<DataFile> append(Table table, Iterable<Record> records) throws IOException {
    return commit(table, write(table, table.schema(), FileFormat.PARQUET, records));
  }

  /** Writes records as one Arrow batch, and commits. */
  static List<DataFile> appendArrow(Table table, List<Record> records) throws IOException {
    try (IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults())) {
      ArrowRecords.write(writer, table.schema(), records);
      return commit(table, writer.finish());
    }
  }

  static List<DataFile> commit(Table table, List<DataFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  static List<Record> read(IcebergGenerics.ScanBuilder scan) throws IOException {
    try (CloseableIterable<Record> records = scan.build()) {
      return StreamSupport.stream(records.spliterator(), false)
          .map(Tables::withoutPosition)
          .toList();
    }
  }

  /** Iceberg leaves in the column that it added to apply deletes. */
  private static Record withoutPosition(Record record) {
    List<NestedField> fields = new ArrayList<>(record.struct().fields());
    return fields.remove(MetadataColumns.ROW_POSITION)
        ? record(
            new Schema(fields),
            fields.stream().map(field -> record.getField(field.name())).toArray())
        : record;
  }

  /** The table's rows as Iceberg alone reads them, as sorted text. */
  static List<String> stockRows(Table table) throws IOException {
    return Values.sorted(Engine.STOCK.run(() -> read(IcebergGenerics.read(table))));
  }

  static List<FileScanTask> tasks(Table table) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).toList();
    }
  }

  /** Deletes rows by their positions in a file, with a deletion vector. */
  static void deletePositions(Table table, DataFile file, long... positions) throws IOException {
    OutputFileFactory names =
        OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build();
    DVFileWriter writer = new BaseDVFileWriter(names, path -> null);
    try (writer) {
      for (long position : positions) {
        writer.delete(file.location(), position, table.spec(), file.partition());
      }
    }
    table.newRowDelta().addDeletes(writer.result().deleteFiles().get(0)).commit();
  }

  /** Deletes the rows of an unpartitioned table that have these keys. */
  static void deleteEqual(Table table, Schema key, Record... keys) throws IOException {
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityDeleteRowSchema(key)
            .equalityFieldIds(
                key.idToName().keySet().stream()
                    .filter(id -> key.findType(id).isPrimitiveType())
                    .mapToInt(id -> id)
                    .toArray())
            .build()
            .newEqualityDeleteWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (writer) {
      writer.write(List.of(keys));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  static FileLayout layout(Table table, DataFile file) throws IOException {
    return FileLayout.read(FileInput.of(table.io().newInputFile(file)));
  }

  /** The scalar paths that a file shreds. */
  static List<String> shreddedPaths(Table table, DataFile file) throws IOException {
    return layout(table, file).paths().stream()
        .filter(path -> path.typed() != null && !path.type().equals("variant"))
        .map(FileLayout.PathLayout::path)
        .toList();
  }
}
