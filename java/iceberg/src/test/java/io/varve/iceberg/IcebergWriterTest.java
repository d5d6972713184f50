package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static io.varve.iceberg.Tables.SHREDDED;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.BadRowException;
import io.varve.Shredding;
import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.RandomGenericData;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergWriterTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stockReadsEveryType(boolean shredded) throws IOException {
    Table table = Tables.create(AllTypes.EVERYTHING, shredded ? SHREDDED : Map.of());
    List<Record> records = RandomGenericData.generate(table.schema(), 300, 1);

    Tables.appendArrow(table, records);

    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(records));
  }

  @Test
  void theFileHasTheSchemaThatIcebergWouldWrite() throws IOException {
    Table table = Tables.create(AllTypes.EVERYTHING, Map.of());
    List<Record> records = RandomGenericData.generate(table.schema(), 5, 2);

    ParquetMetadata ours = footer(table, Tables.appendArrow(table, records).get(0));
    ParquetMetadata stock =
        footer(table, Engine.STOCK.run(() -> Tables.append(table, records)).get(0));

    assertThat(ours.getFileMetaData().getSchema())
        .hasToString(stock.getFileMetaData().getSchema().toString());
    assertThat(ours.getFileMetaData().getKeyValueMetaData())
        .containsAllEntriesOf(stock.getFileMetaData().getKeyValueMetaData());
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "auto", "a bigint, b.c string", "a bigint, *"})
  void nullsSiblingsAndOtherTypesAreKept(String paths) throws IOException {
    Table table = Tables.create(EVENTS, Tables.shredding(paths));
    String[] json = {
      "{}",
      "{\"a\":null}",
      "null",
      null,
      "{\"a\":1,\"b\":2,\"c\":3}",
      "{\"a\":7}",
      "{\"a\":true}",
      "{\"a\":\"7\"}",
      "{\"a\":7.5}",
      "{\"b\":1,\"\":2}",
      "{\"b\":{\"c\":\"é\"}}",
      "[1,[2]]"
    };

    loadJson(table, WriteOptions.builder(), json);

    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(Tables.events(json)));
  }

  @Test
  void stockReadsWideHeaders() throws IOException {
    Table table = Tables.create(EVENTS, SHREDDED);
    String[] json = {
      IntStream.range(0, 300)
          .mapToObj(i -> "\"key" + i + "\":" + i)
          .collect(Collectors.joining(",", "{", "}")),
      "{\"" + "k".repeat(300) + "\":\"" + "v".repeat(400) + "\"}"
    };

    loadJson(table, WriteOptions.builder(), json);

    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(Tables.events(json)));
  }

  @Test
  void typesInAVariantSurviveShredding() throws IOException {
    Table table = Tables.create(EVENTS, SHREDDED);
    Variant value =
        Values.object(
            Map.of(
                "uuid", Variants.ofUUID("00010203-0405-0607-0809-0a0b0c0d0e0f"),
                "nanos", Variants.ofTimestamptzNanos(5_000),
                "micros", Variants.ofTimestampntz(5),
                "date", Variants.ofDate(-3),
                "time", Variants.ofTime(7),
                "float", Variants.of(1.5f),
                "binary", Variants.of(ByteBuffer.wrap(new byte[] {-1, 0}))));
    List<Record> records = List.of(Tables.record(EVENTS, 1L, value));

    DataFile file = Tables.appendArrow(table, records).get(0);

    assertThat(Tables.shreddedPaths(table, file)).hasSize(7);
    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(records));
  }

  static Stream<UnaryOperator<PartitionSpec.Builder>> partitionings() {
    List<UnaryOperator<PartitionSpec.Builder>> all = new ArrayList<>();
    for (NestedField column : AllTypes.PRIMITIVES.columns()) {
      all.add(spec -> spec.identity(column.name()).alwaysNull("payload_id"));
      if (Transforms.bucket(3).canTransform(column.type())) {
        all.add(spec -> spec.bucket(column.name(), 3));
      }
      if (Transforms.truncate(2).canTransform(column.type())) {
        all.add(spec -> spec.truncate(column.name(), 2));
      }
    }
    all.add(spec -> spec.year("date").month("timestamp").day("timestamptz").hour("timestamp_ns"));
    all.add(spec -> spec.bucket("span.id", 4).year("timestamptz_ns"));
    return all.stream();
  }

  @ParameterizedTest
  @MethodSource("partitionings")
  void rowsGoToThePartitionsThatStockChooses(UnaryOperator<PartitionSpec.Builder> fields)
      throws IOException {
    Schema schema =
        TypeUtil.join(
            AllTypes.PRIMITIVES,
            new Schema(
                optional(50, "payload_id", Types.IntegerType.get()),
                required(51, "span", StructType.of(optional(52, "id", Types.LongType.get())))));
    Table table =
        Tables.create(schema, fields.apply(PartitionSpec.builderFor(schema)).build(), Map.of());
    List<Record> records = RandomGenericData.generate(table.schema(), 12, 3);
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    InternalRecordWrapper internal = new InternalRecordWrapper(table.schema().asStruct());
    Map<String, Long> expected = new HashMap<>();
    for (Record record : records) {
      key.partition(internal.wrap(record));
      expected.merge(key.toPath(), 1L, Long::sum);
    }

    try (IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults())) {
      ArrowRecords.write(writer, table.schema(), records);
      Map<String, Long> actual = new HashMap<>();
      for (DataFile file : writer.finish()) {
        String path = table.spec().partitionToPath(file.partition());
        assertThat(file.location()).contains("/data/" + path + "/");
        actual.put(path, file.recordCount());
      }
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void filesRollAtTheTargetSizeEvenInOneBatch() throws IOException {
    long target = 100_000;
    Table table =
        Tables.create(
            EVENTS,
            PartitionSpec.builderFor(EVENTS).bucket("id", 2).build(),
            Tables.with(Map.of(), TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "" + target));
    List<Record> records = Tables.events(0, 20_000);

    List<DataFile> files = Tables.appendArrow(table, records);

    assertThat(files).hasSizeGreaterThan(3).allMatch(file -> file.fileSizeInBytes() < 2 * target);
    assertThat(files)
        .allMatch(
            file -> table.io().newInputFile(file.location()).getLength() == file.fileSizeInBytes());
    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(records));
  }

  @ParameterizedTest
  @CsvSource({"zstd,9", "gzip,BEST_SPEED", "snappy,1", "lz4_raw,1", "uncompressed,1"})
  void followsTheTablesCodec(String codec, String level) throws IOException {
    Table table =
        Tables.create(
            EVENTS,
            Map.of(
                TableProperties.PARQUET_COMPRESSION,
                codec,
                TableProperties.PARQUET_COMPRESSION_LEVEL,
                level));

    DataFile file = Tables.appendArrow(table, Tables.events(0, 10)).get(0);

    assertThat(footer(table, file).getBlocks().get(0).getColumns().get(0).getCodec().name())
        .isEqualToIgnoringCase(codec);
    assertThat(Tables.stockRows(table)).isEqualTo(Values.sorted(Tables.events(0, 10)));
  }

  @Test
  void followsTheTablesRowGroupsAndBloomFilters() throws IOException {
    Table table =
        Tables.create(
            EVENTS,
            Tables.with(
                Tables.shredding("trace string, n bigint"),
                TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                "100000",
                TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "id",
                "true",
                "varve.bloom-filter.payload",
                "trace"));

    DataFile file = Tables.appendArrow(table, Tables.events(0, 20_000)).get(0);

    ParquetMetadata footer = footer(table, file);
    assertThat(file.splitOffsets())
        .hasSizeGreaterThan(1)
        .isEqualTo(ParquetUtil.getSplitOffsets(footer));
    assertThat(footer.getBlocks().get(0).getColumns())
        .filteredOn(column -> column.getBloomFilterOffset() > 0)
        .map(ColumnChunkMetaData::getPath)
        .map(path -> path.toDotString())
        .containsExactly("id", "payload.typed_value.trace.typed_value");
  }

  @Test
  void shredsOnlyWhereTheTableAllowsIt() throws IOException {
    Table table = Tables.create(EVENTS, Map.of("varve.shred.payload", "n bigint"));
    WriteOptions shred = WriteOptions.builder().shredding(Shredding.auto()).build();

    assertThat(Tables.shreddedPaths(table, Tables.appendArrow(table, Tables.events(0, 5)).get(0)))
        .isEmpty();
    assertThatThrownBy(() -> IcebergWriter.open(table, shred))
        .hasMessageContaining("write.parquet.shred-variants");

    table.updateProperties().set(TableProperties.PARQUET_SHRED_VARIANTS, "true").commit();
    assertThat(Tables.shreddedPaths(table, Tables.appendArrow(table, Tables.events(0, 5)).get(0)))
        .containsExactly("$.n");
    DataFile overridden =
        loadJson(
            table,
            WriteOptions.builder().shredding(Shredding.parse("kind string")),
            Tables.event(1));
    assertThat(Tables.shreddedPaths(table, overridden)).containsExactly("$.kind");
  }

  @Test
  void aNewShreddedTableKeepsStockSparkWorking() {
    assertThat(SHREDDED).containsEntry("read.parquet.vectorization.enabled", "false");
    assertThat(Tables.shredding("none")).containsOnlyKeys("format-version");
  }

  @Test
  void aBadPropertyIsNamedAtOpen() {
    Table table = Tables.create(EVENTS, Tables.with(SHREDDED, "varve.shred.payload", "n nonsense"));

    assertThatThrownBy(() -> IcebergWriter.open(table, WriteOptions.defaults()))
        .hasMessageContainingAll("varve.shred.payload", "nonsense");
  }

  @Test
  void aMissingColumnGetsItsWriteDefault() throws IOException {
    Table table = Tables.create(EVENTS, Map.of());
    table
        .updateSchema()
        .addRequiredColumn("day", Types.DateType.get(), Literal.of(3))
        .addColumn("later", Types.UnknownType.get())
        .commit();
    table.updateSchema().updateColumnDefault("day", Literal.of(4)).commit();
    table.updateSpec().addField("day").commit();

    loadJson(table, WriteOptions.builder(), "1");

    assertThat(Tables.stockRows(table)).containsExactly("(0, 1, 1970-01-05, NULL)");
  }

  @Test
  void aBadRowIsNamedByItsPlaceInTheBatch() {
    Table table =
        Tables.create(EVENTS, PartitionSpec.builderFor(EVENTS).bucket("id", 2).build(), Map.of());

    assertThatThrownBy(
            () -> loadJson(table, WriteOptions.builder(), "1", "2", "3", "4", "5", "{", "7"))
        .isInstanceOfSatisfying(BadRowException.class, e -> assertThat(e.row()).isEqualTo(5));
  }

  @Test
  void aNullInARequiredColumnIsRefused() {
    Table table = Tables.create(EVENTS, Map.of());

    assertThatThrownBy(() -> Tables.appendArrow(table, List.of(Tables.record(EVENTS))))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("id");
  }

  @Test
  void closeKeepsFinishedFilesAndAbortDeletesThem() throws IOException {
    Table table = Tables.create(EVENTS, Map.of());
    IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults());
    ArrowRecords.write(writer, EVENTS, Tables.events(0, 3));
    String location = writer.finish().get(0).location();
    InMemoryFileIO storage = (InMemoryFileIO) table.io();

    writer.close();
    assertThat(storage.fileExists(location)).isTrue();
    assertThat(writer.writtenFiles()).singleElement().matches(file -> file.rows() == 3);
    assertThatThrownBy(() -> ArrowRecords.write(writer, EVENTS, Tables.events(0, 1)))
        .hasMessage("The writer has finished");

    writer.abort();
    assertThat(storage.fileExists(location)).isFalse();
  }

  @Test
  void noRowsMakeNoFile() throws IOException {
    assertThat(Tables.appendArrow(Tables.create(EVENTS, SHREDDED), List.of())).isEmpty();
  }

  private static DataFile loadJson(Table table, WriteOptions.Builder options, String... json)
      throws IOException {
    Schema text =
        new Schema(EVENTS.findField("id"), optional(2, "payload", Types.StringType.get()));
    try (IcebergWriter writer = IcebergWriter.open(table, options.json("payload").build())) {
      ArrowRecords.write(
          writer,
          text,
          IntStream.range(0, json.length)
              .mapToObj(i -> Tables.record(text, (long) i, json[i]))
              .toList());
      return Tables.commit(table, writer.finish()).get(0);
    }
  }

  private ParquetMetadata footer(Table table, DataFile file) throws IOException {
    Path copy = folder.resolve(UUID.randomUUID() + ".parquet");
    try (InputStream in = table.io().newInputFile(file).newStream()) {
      Files.copy(in, copy);
    }
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(copy))) {
      return reader.getFooter();
    }
  }
}
