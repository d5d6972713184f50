package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static io.varve.iceberg.Tables.SHREDDED;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.host.Activity;
import io.varve.internal.host.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.RandomGenericData;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DropInTest {
  @BeforeAll
  static void install() {
    VarveIceberg.install();
  }

  @ParameterizedTest
  @CsvSource({"VARVE,STOCK", "STOCK,VARVE", "VARVE,VARVE"})
  void eachReadsEveryTypeThatTheOtherWrote(Engine writer, Engine reader) throws IOException {
    for (Map<String, String> properties : List.of(SHREDDED, Map.<String, String>of())) {
      Table table = Tables.create(AllTypes.EVERYTHING, properties);
      List<Record> records = RandomGenericData.generate(table.schema(), 300, 9);

      writer.run(() -> Tables.append(table, records));

      assertThat(Values.sorted(reader.run(() -> Tables.read(IcebergGenerics.read(table)))))
          .isEqualTo(Values.sorted(records));
    }
  }

  @ParameterizedTest
  @CsvSource({"STOCK,true", "VARVE,true", "STOCK,false", "VARVE,false"})
  void aMixedTableStaysTheSameThroughItsLife(Engine compactor, boolean shredded)
      throws IOException {
    Table table = Tables.create(EVENTS, shredded ? SHREDDED : Map.of());
    Map<Long, Record> expected = new TreeMap<>();
    Tables.events(0, 300).forEach(record -> expected.put((Long) record.get(0), record));
    DataFile stock = Engine.STOCK.run(() -> Tables.append(table, Tables.events(0, 150))).get(0);
    DataFile varve = Engine.VARVE.run(() -> Tables.append(table, Tables.events(150, 300))).get(0);
    assertBothRead(table, expected);

    Tables.deletePositions(table, stock, 3);
    Tables.deletePositions(table, varve, 3);
    expected.keySet().removeAll(Set.of(3L, 153L));
    assertBothRead(table, expected);

    Schema key = EVENTS.select("id");
    for (Engine updater : Engine.values()) {
      Record updated =
          Tables.record(
              EVENTS, updater == Engine.STOCK ? 210L : 10L, Values.variant("{\"n\":\"new\"}"));
      Tables.deleteEqual(table, key, Tables.record(key, updated.get(0)));
      updater.run(() -> Tables.append(table, List.of(updated)));
      expected.put((Long) updated.get(0), updated);
    }
    assertBothRead(table, expected);

    table
        .updateSchema()
        .renameColumn("payload", "body")
        .addColumn("region", Types.StringType.get(), Literal.of("west"))
        .commit();
    expected.replaceAll((id, record) -> Tables.record(table.schema(), id, record.get(1), "west"));
    assertBothRead(table, expected);

    List<String> lineage = rowsWithLineage(table, Engine.STOCK);
    assertThat(rowsWithLineage(table, Engine.VARVE)).isEqualTo(lineage);
    compactor.run(() -> compact(table));
    assertThat(Tables.tasks(table)).hasSize(1);
    assertBothRead(table, expected);
    for (Engine reader : Engine.values()) {
      assertThat(rowsWithLineage(table, reader)).isEqualTo(lineage);
    }
  }

  @Test
  void eachRowOfASplitFileIsReadOnceAtItsPosition() throws IOException {
    Table table =
        Tables.create(
            EVENTS, Tables.with(SHREDDED, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "20000"));
    DataFile file = Engine.STOCK.run(() -> Tables.append(table, Tables.events(0, 3000))).get(0);
    assertThat(file.splitOffsets()).hasSizeGreaterThan(2);
    Schema projection = TypeUtil.join(EVENTS, new Schema(MetadataColumns.ROW_POSITION));

    long rows = 0;
    for (long start = 0; start < file.fileSizeInBytes(); start += 9000) {
      ReadBuilder<Record, Schema> split =
          FormatModelRegistry.<Record, Schema>readBuilder(
                  FileFormat.PARQUET, Record.class, table.io().newInputFile(file))
              .project(projection)
              .split(start, 9000);
      List<String> ours = Engine.VARVE.run(() -> texts(split));
      assertThat(ours).isEqualTo(Engine.STOCK.run(() -> texts(split)));
      rows += ours.size();
    }
    assertThat(rows).isEqualTo(3000);
  }

  @Test
  void constantsAndDefaultsReachIntoStructs() throws IOException {
    StructType place = StructType.of(optional(4, "city", Types.StringType.get()));
    Schema schema = TypeUtil.join(EVENTS, new Schema(optional(3, "place", place)));
    Table table =
        Tables.create(
            schema, PartitionSpec.builderFor(schema).identity("place.city").build(), Map.of());
    Record oslo = GenericRecord.create(place).copy("city", "Oslo");
    Tables.appendArrow(table, List.of(Tables.record(schema, 1L, null, oslo)));
    assertThat(Values.sorted(Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table)))))
        .containsExactly("(1, NULL, (Oslo))");

    table
        .updateSchema()
        .addColumn("place", "zip", Types.IntegerType.get(), Literal.of(150))
        .commit();
    assertThat(Values.sorted(Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table)))))
        .containsExactly("(1, NULL, (Oslo, 150))")
        .isEqualTo(Tables.stockRows(table));
  }

  @Test
  void icebergFindsEveryKeyInWhatVarveReads() throws IOException {
    Map<String, VariantValue> fields = new HashMap<>();
    IntStream.range(0, 38).forEach(i -> fields.put("k" + i, Variants.of(i)));
    fields.put("\uE000", Variants.of(38));
    fields.put("\uD83D\uDE00", Variants.of(39));
    for (Map<String, String> properties : List.of(SHREDDED, Map.<String, String>of())) {
      Table table = Tables.create(EVENTS, properties);
      Engine.VARVE.run(
          () -> Tables.append(table, List.of(Tables.record(EVENTS, 1L, Values.object(fields)))));

      Variant read =
          (Variant) Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table))).get(0).get(1);

      assertThat(Values.text(read)).isEqualTo(Values.text(Values.object(fields)));
      Object sent =
          SerializationUtil.deserializeFromBytes(SerializationUtil.serializeToBytes(read));
      assertThat(Values.text(sent)).isEqualTo(Values.text(read));
    }
  }

  @Test
  void rollingCountsRowsThatAreStillBuffered() throws IOException {
    Table table =
        Tables.create(
            EVENTS, Tables.with(SHREDDED, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "1000"));

    assertThat(Engine.VARVE.run(() -> Tables.append(table, Tables.events(0, 2500))))
        .map(DataFile::recordCount)
        .containsExactly(1000L, 1000L, 500L);
  }

  @Test
  void thePropertyNamesThePathsToShred() throws IOException {
    Table table = Tables.create(EVENTS, Tables.shredding("n bigint, items[].qty int"));

    DataFile file = Engine.VARVE.run(() -> Tables.append(table, Tables.events(0, 10))).get(0);

    assertThat(Tables.shreddedPaths(table, file))
        .containsExactlyInAnyOrder("$.n", "$.items[*].qty");
  }

  @Test
  void tablesWithoutAVariantOrSwitchedOffAreLeftToStock() throws IOException {
    Table plain = Tables.create(EVENTS.select("id"), Map.of(Settings.STRICT, "true"));
    Table off = Tables.create(EVENTS, Map.of(Settings.ENABLED, "false"));
    long before = Engine.nativeFiles();

    Tables.append(plain, List.of(Tables.record(plain.schema(), 1L)));
    Tables.append(off, Tables.events(0, 1));

    assertThat(Tables.read(IcebergGenerics.read(plain))).hasSize(1);
    assertThat(Engine.nativeFiles()).isEqualTo(before);
    assertThat(VarveIceberg.isActive()).isTrue();
    assertThat(Engine.withProperty(Settings.ENABLED, "false", VarveIceberg::isActive)).isFalse();
  }

  @Test
  void whatOnlyStockCanWriteGoesToStockUnlessStrict() throws IOException {
    Table table = Tables.create(EVENTS, Map.of(TableProperties.PARQUET_PAGE_VERSION, "v2"));
    long before = Activity.FILES_WRITTEN.sum();

    Tables.append(table, Tables.events(0, 5));

    assertThat(Activity.FILES_WRITTEN.sum()).isEqualTo(before);
    assertThat(Values.sorted(Engine.VARVE.run(() -> Tables.read(IcebergGenerics.read(table)))))
        .isEqualTo(Values.sorted(Tables.events(0, 5)));
    table.updateProperties().set(Settings.STRICT, "true").commit();
    assertThatThrownBy(() -> Tables.append(table, Tables.events(0, 5)))
        .hasMessageContainingAll("varve.strict", "write.parquet.page-version is v2");
  }

  @Test
  void aFileThatLostARowNeverLooksComplete() throws IOException {
    Table table = Tables.create(EVENTS, Map.of());
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    writer.write(Tables.events(0, 1));

    assertThatThrownBy(() -> writer.write(Tables.record(EVENTS, 2L, "not a Variant")))
        .isInstanceOf(ClassCastException.class);
    assertThatThrownBy(writer::close).hasMessageContaining("is not complete");
  }

  private static void assertBothRead(Table table, Map<Long, Record> expected) throws IOException {
    for (Engine reader : Engine.values()) {
      assertThat(Values.sorted(reader.run(() -> Tables.read(IcebergGenerics.read(table)))))
          .as("%s", reader)
          .isEqualTo(Values.sorted(List.copyOf(expected.values())));
    }
  }

  private static List<String> rowsWithLineage(Table table, Engine reader) throws IOException {
    Schema schema = MetadataColumns.schemaWithRowLineage(table.schema());
    return Values.sorted(
        reader.run(() -> Tables.read(IcebergGenerics.read(table).project(schema))));
  }

  private static List<DataFile> compact(Table table) throws IOException {
    Schema schema = MetadataColumns.schemaWithRowLineage(table.schema());
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    Tables.tasks(table).forEach(task -> rewrite.deleteFile(task.file()));
    List<DataFile> files =
        Tables.write(
            table,
            schema,
            FileFormat.PARQUET,
            Tables.read(IcebergGenerics.read(table).project(schema)));
    files.forEach(rewrite::addFile);
    rewrite.commit();
    return files;
  }

  private static List<String> texts(ReadBuilder<Record, Schema> builder) throws IOException {
    try (CloseableIterable<Record> records = builder.build()) {
      return StreamSupport.stream(records.spliterator(), false).map(Values::text).toList();
    }
  }
}
