package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.host.Activity;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.GenericVariantBuilder;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.data.variant.VariantMetadataUtils;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon's own writers and readers, over the native format. */
class NativeFormatTest extends PaimonTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyTypeIsWrittenReadAndCountedAsByStock(boolean keyed) throws Exception {
    TestTable ours = everyType(keyed);
    TestTable theirs = everyType(keyed);
    List<InternalRow> rows = EveryType.rows(ours.stock().rowType(), 2500);
    long before = Activity.ROWS_WRITTEN.sum();
    TestTable.write(ours.varve(), rows);
    TestTable.write(theirs.stock(), rows);

    assertThat(Activity.ROWS_WRITTEN.sum() - before).isEqualTo(rows.size());
    assertThat(ours.stockRows()).isEqualTo(expected(ours, rows));
    assertThat(theirs.varveRows()).isEqualTo(expected(ours, rows));
    assertThat(Footers.statistics(ours)).isEqualTo(Footers.statistics(theirs));
  }

  private TestTable everyType(boolean keyed) throws Exception {
    Schema.Builder schema = EveryType.schema();
    return new TestTable(
        folder, keyed ? schema.primaryKey("c4").option("bucket", "1") : schema, TestTable.INFER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.0 0.0", "-0.0 -0.0", "0.0 -0.0", "NaN NaN", "NaN 2", "-Infinity NaN"})
  void floatStatisticsAreThoseOfStock(String values) throws Exception {
    List<GenericRow> rows =
        Stream.of(values.split(" "))
            .map(it -> GenericRow.of(Float.valueOf(it), Double.valueOf(it), null))
            .toList();
    Schema.Builder schema =
        Schema.newBuilder()
            .column("f", DataTypes.FLOAT())
            .column("d", DataTypes.DOUBLE())
            .column("v", DataTypes.VARIANT());
    TestTable ours = new TestTable(folder, schema);
    TestTable theirs = new TestTable(folder, schema);
    TestTable.write(ours.varve(), rows);
    TestTable.write(theirs.stock(), rows);

    assertThat(Footers.statistics(ours)).isEqualTo(Footers.statistics(theirs));
  }

  @ParameterizedTest
  @CsvSource({
    "false, bucket-key=id",
    "true, bucket=1",
    "true, deletion-vectors.enabled=true",
    "true, changelog-producer=full-compaction",
    "true, data-file.thin-mode=true"
  })
  void aTableWrittenByBothIsOneWrittenByStock(boolean keyed, String option) throws Exception {
    String[] options = {"bucket=2", "compaction.min.file-num=3", TestTable.INFER, option};
    TestTable mixed = keyed ? keyTable(options) : appendTable(options);
    TestTable plain = keyed ? keyTable(options) : appendTable(options);
    List<List<GenericRow>> changes =
        List.of(
            TestRows.events(0, 300, 1),
            TestRows.events(200, 400, 2),
            keyed ? TestRows.deletes(250, 350) : TestRows.events(0, 10, 3),
            TestRows.events(240, 260, 4));
    for (int i = 0; i < changes.size(); i++) {
      TestTable.write(i % 2 == 0 ? mixed.varve() : mixed.stock(), changes.get(i));
      TestTable.write(plain.stock(), changes.get(i));
      assertSame(mixed, plain);
    }

    for (TestTable table : List.of(mixed, plain)) {
      table.alter(
          SchemaChange.renameColumn("payload", "body"),
          SchemaChange.addColumn("more", DataTypes.VARIANT()));
    }
    assertSame(mixed, plain);

    Variant more = GenericVariant.fromJson("[1,{\"a\":null}]");
    for (long id = 0; id < 2; id++) {
      List<GenericRow> rows = List.of(GenericRow.of(id, null, more, more));
      Map<String, String> later = Map.of("write-only", "true");
      for (int file = 0; file < 3; file++) {
        TestTable.write((id == 0 ? mixed.stock() : mixed.varve()).copy(later), rows);
        TestTable.write(plain.stock().copy(later), rows);
      }
      TestTable.compact(plain.stock());
      long before = Activity.ROWS_WRITTEN.sum();
      TestTable.compact(id == 0 ? mixed.varve() : mixed.stock());
      assertThat(Activity.ROWS_WRITTEN.sum() > before).isEqualTo(id == 0);
      assertSame(mixed, plain);
    }
  }

  private static void assertSame(TestTable mixed, TestTable plain) throws IOException {
    assertThat(mixed.stockRows()).isEqualTo(plain.stockRows()).isEqualTo(mixed.varveRows());
  }

  @ParameterizedTest
  @ValueSource(strings = {"input", "lookup"})
  void changelogsAreThoseOfStock(String producer) throws Exception {
    TestTable ours = keyTable("changelog-producer=" + producer, TestTable.INFER);
    TestTable theirs = keyTable("changelog-producer=" + producer, TestTable.INFER);
    for (List<GenericRow> rows :
        List.of(
            TestRows.events(0, 100, 1), TestRows.events(50, 150, 2), TestRows.deletes(90, 110))) {
      TestTable.write(ours.varve(), rows);
      TestTable.write(theirs.stock(), rows);
    }

    assertThat(changelog(theirs.stock()))
        .anyMatch(row -> row.startsWith("-D"))
        .isEqualTo(changelog(ours.stock()))
        .isEqualTo(changelog(ours.varve()))
        .isEqualTo(changelog(theirs.varve()));
  }

  private static List<String> changelog(FileStoreTable table) throws IOException {
    ReadBuilder read = table.newReadBuilder();
    StreamTableScan scan = read.newStreamScan();
    scan.restore(1L);
    List<String> rows = new ArrayList<>();
    while (scan.checkpoint() <= table.snapshotManager().latestSnapshotId()) {
      rows.addAll(TestTable.read(read, scan.plan().splits()));
    }
    return rows;
  }

  @Test
  void filtersSkipRowsAndPositionsStayTrue() throws Exception {
    TestTable table =
        keyTable(
            "deletion-vectors.enabled=true", "parquet.page.row.count.limit=100", TestTable.INFER);
    TestTable.write(table.varve(), TestRows.events(0, 3000, 1));
    TestTable.write(table.varve(), TestRows.deletes(2500, 2510));
    assertThat(table.splits()).allMatch(split -> split.deletionFiles().isPresent());
    PredicateBuilder is = new PredicateBuilder(table.stock().rowType());
    BinaryString day = BinaryString.fromString("day1");

    for (Predicate filter :
        List.of(
            is.between(0, 2490L, 2520L),
            PredicateBuilder.and(is.greaterThan(0, 2400L), is.notEqual(1, day)),
            PredicateBuilder.or(
                is.isNull(1), is.notIn(0, List.of(1L, 2505L)).negate().orElseThrow()),
            PredicateBuilder.and(
                is.lessThan(0, 99L), is.endsWith(1, BinaryString.fromString("2"))))) {
      long before = Activity.ROWS_READ.sum();
      assertThat(TestTable.read(table.varve().newReadBuilder().withFilter(filter)))
          .isNotEmpty()
          .isEqualTo(TestTable.read(table.stock().newReadBuilder().withFilter(filter)));
      assertThat(Activity.ROWS_READ.sum() - before).isBetween(1L, 600L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 6000})
  void aBitmapIndexSelectsRowsAndRowIdsStayTrue(int count) throws Exception {
    TestTable table = appendTable("file-index.bitmap.columns=day", "row-tracking.enabled=true");
    TestTable.write(table.varve(), TestRows.events(0, count, 1));
    RowType type = SpecialFields.rowTypeWithRowTracking(table.stock().rowType());
    Predicate filter = new PredicateBuilder(type).equal(1, BinaryString.fromString("day2"));

    assertThat(TestTable.read(table.varve().newReadBuilder().withReadType(type).withFilter(filter)))
        .hasSizeGreaterThan(count / 4)
        .isEqualTo(
            TestTable.read(table.stock().newReadBuilder().withReadType(type).withFilter(filter)));
  }

  @Test
  void anEmptyProjectionKeepsTheRowCount() throws Exception {
    TestTable table = appendTable();
    TestTable.write(table.varve(), TestRows.events(0, 1500, 1));

    assertThat(TestTable.read(table.varve().newReadBuilder().withProjection(new int[0])))
        .hasSize(1500);
  }

  @Test
  void rollingCountsBatchedRows() throws Exception {
    TestTable table = appendTable("target-file-size=100kb", "file.compression=none");
    TestTable.write(table.varve(), TestRows.events(0, 12_000, 1));

    assertThat(table.dataFiles())
        .hasSizeGreaterThan(2)
        .allSatisfy(file -> assertThat(file.fileSize()).isLessThan(250 << 10));
  }

  @Test
  void ourPropertiesNameShreddedPathsAndBloomFilters() throws Exception {
    TestTable table =
        appendTable(
            "varve.shred.payload=user.name string, amount bigint",
            "varve.bloom-filter.payload=user.name",
            "parquet.bloom.filter.enabled#id=true");
    TestTable.write(table.varve(), TestRows.events(0, 100, 1));

    assertThat(Footers.chunks(table.parquetFiles().get(0)))
        .filteredOn(chunk -> chunk.getBloomFilterOffset() > 0)
        .extracting(chunk -> chunk.getPath().toDotString())
        .containsExactly("id", "payload.typed_value.user.typed_value.name.typed_value");
  }

  @Test
  void aTableWithoutAVariantIsLeftToStock() throws Exception {
    TestTable table = new TestTable(folder, Schema.newBuilder().column("id", DataTypes.BIGINT()));
    long before = Activity.FILES_WRITTEN.sum() + Activity.FILES_READ.sum();
    TestTable.write(table.varve(), List.of(GenericRow.of(1L)));

    assertThat(TestTable.read(table.varve().newReadBuilder())).containsExactly("+I(1)");
    assertThat(Activity.FILES_WRITTEN.sum() + Activity.FILES_READ.sum()).isEqualTo(before);
  }

  @Test
  void whatCannotBeDoneExactlyGoesToStockUnlessStrict() throws Exception {
    TestTable table =
        new TestTable(folder, TestTable.events().column("at", DataTypes.TIMESTAMP(9)));
    Timestamp last = Timestamp.fromLocalDateTime(LocalDateTime.of(9999, 12, 31, 0, 0, 0, 1));
    List<GenericRow> rows = List.of(GenericRow.of(1L, null, GenericVariant.fromJson("1"), last));
    FileStoreTable lenient = table.through(LocalFileIO.create());

    assertThatThrownBy(() -> TestTable.write(table.varve(), rows))
        .hasStackTraceContaining("column at has a timestamp finer than microseconds");
    TestTable.write(lenient, rows);
    assertThat(TestTable.read(lenient.newReadBuilder())).isEqualTo(expected(table, rows));
  }

  @Test
  void aCodecThatWeLackGoesToStock() throws Exception {
    TestTable table = appendTable("parquet.compression#day=gzip");
    long before = Activity.FILES_WRITTEN.sum();
    TestTable.write(table.through(LocalFileIO.create()), TestRows.events(0, 20, 1));

    assertThat(Activity.FILES_WRITTEN.sum()).isEqualTo(before);
    assertThat(table.varveRows()).isEqualTo(expected(table, TestRows.events(0, 20, 1)));
  }

  @Test
  void stockExtractsPathsFromOurFiles() throws Exception {
    TestTable table = appendTable("varve.shred.payload=amount bigint, items[].qty int");
    TestTable.write(table.varve(), TestRows.events(2, 4, 1));
    RowType paths =
        VariantMetadataUtils.VariantRowTypeBuilder.builder()
            .field(DataTypes.STRING(), "$.amount")
            .field(DataTypes.INT(), "$.items[0].qty")
            .field(DataTypes.STRING(), "$.user.name")
            .build();
    RowType type = RowType.of(new DataField(2, "payload", paths));

    assertThat(
            TestTable.read(table.through(LocalFileIO.create()).newReadBuilder().withReadType(type)))
        .containsExactly("+I((3, 2, né2))", "+I((unknown, 3, né3))");
  }

  @Test
  void aLostOrDamagedFileIsNamedOrIgnoredAsAsked() throws Exception {
    TestTable table = appendTable();
    TestTable.write(table.varve(), TestRows.events(0, 10, 1));
    Path file = table.parquetFiles().get(0);
    TestTable.write(table.varve(), TestRows.events(10, 20, 1));

    Files.write(file, new byte[(int) Files.size(file)]);
    assertThatThrownBy(table::varveRows).hasMessageContaining(file.getFileName().toString());
    Files.delete(file);
    assertThatThrownBy(table::varveRows).isInstanceOf(FileNotFoundException.class);
    table.alter(SchemaChange.setOption("scan.ignore-lost-files", "true"));
    assertThat(table.varveRows()).isEqualTo(expected(table, TestRows.events(10, 20, 1)));
  }

  @Test
  void stringsThatAreNotUtf8PassThrough() throws Exception {
    TestTable table = appendTable();
    byte[] bytes = {'a', (byte) 0xC3};
    TestTable.write(table.varve(), List.of(GenericRow.of(1L, BinaryString.fromBytes(bytes), null)));

    for (Table side : List.of(table.stock(), table.varve())) {
      List<byte[]> days = new ArrayList<>();
      ReadBuilder read = side.newReadBuilder();
      read.newRead()
          .createReader(read.newScan().plan())
          .forEachRemaining(row -> days.add(row.getString(1).toBytes()));
      assertThat(days).containsExactly(bytes);
    }
  }

  @Test
  void typedValuesInAVariantKeepTheirTypes() throws Exception {
    List<Consumer<GenericVariantBuilder>> values =
        List.of(
            builder -> builder.appendDate(20_000),
            builder -> builder.appendTimestamp(1_790_000_000_123_456L),
            builder -> builder.appendTimestampNtz(-1),
            builder -> builder.appendBinary(new byte[] {0, -1}),
            builder -> builder.appendDecimal(new BigDecimal("12345678901234567890.12")),
            builder -> builder.appendFloat(1.5f),
            builder -> builder.appendUuid(new UUID(1, 2)),
            GenericVariantBuilder::appendNull);
    TestTable table = appendTable(TestTable.INFER, "target-file-row-num=5");
    List<GenericRow> rows = new ArrayList<>();
    for (Consumer<GenericVariantBuilder> value : values) {
      GenericVariantBuilder builder = new GenericVariantBuilder(false);
      value.accept(builder);
      rows.addAll(Collections.nCopies(5, GenericRow.of(1L, null, builder.result())));
    }
    TestTable.write(table.varve(), rows);

    assertThat(table.stockRows()).isEqualTo(expected(table, rows)).isEqualTo(table.varveRows());
  }

  @Test
  void geometriesAreStoredAsByStock() throws Exception {
    Schema.Builder schema =
        TestTable.events()
            .column("shape", DataTypes.GEOMETRY())
            .column("place", DataTypes.GEOGRAPHY());
    byte[] point =
        ByteBuffer.allocate(21).put((byte) 0).putInt(1).putDouble(1.5).putDouble(2.5).array();
    List<GenericRow> rows =
        List.of(
            GenericRow.of(1L, null, null, point, null), GenericRow.of(2L, null, null, null, point));
    TestTable ours = new TestTable(folder, schema);
    TestTable theirs = new TestTable(folder, schema);
    TestTable.write(ours.varve(), rows);
    TestTable.write(theirs.stock(), rows);

    assertThat(ours.stockRows()).isEqualTo(expected(ours, rows)).isEqualTo(theirs.varveRows());
    assertThat(Footers.schema(ours.parquetFiles().get(0)))
        .isEqualTo(Footers.schema(theirs.parquetFiles().get(0)));
    assertThat(Footers.statistics(ours)).isEqualTo(Footers.statistics(theirs));
  }
}
