package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.Filter;
import io.varve.ReadProfile;
import io.varve.ReadProfile.Counter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.VariantReader;
import io.varve.VarveException;
import io.varve.internal.host.Activity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonReaderTest extends PaimonTestBase {
  private static final Term ID = Term.column("id");
  private static final Term DAY = Term.column("day");
  private static final Term VERSION = Term.path("payload", "$.version", ValueType.INT);
  private static final Term AMOUNT = Term.path("payload", "$.amount", ValueType.BIGINT);

  private ReadProfile profile;

  private List<String> read(Table table, ReadRequest.Builder request) throws IOException {
    List<String> rows = new ArrayList<>();
    try (VariantReader reader = PaimonReader.open(table, request.build(), allocator)) {
      while (reader.loadNextBatch()) {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        for (int i = 0; i < batch.getRowCount(); i++) {
          int row = i;
          rows.add(
              batch.getFieldVectors().stream()
                  .map(vector -> String.valueOf(vector.getObject(row)))
                  .collect(Collectors.joining(" ")));
        }
      }
      profile = reader.profile();
    }
    Collections.sort(rows);
    return rows;
  }

  private static ReadRequest.Builder select(Term... terms) {
    return ReadRequest.builder().select(terms);
  }

  /** Stock's id and {@code $.version} of each row. */
  private static List<String> stockVersions(TestTable table) throws IOException {
    ReadBuilder read = table.stock().newReadBuilder();
    List<String> rows = new ArrayList<>();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(
            row -> {
              GenericVariant payload = row.isNullAt(2) ? null : (GenericVariant) row.getVariant(2);
              rows.add(
                  row.getLong(0)
                      + " "
                      + (payload == null ? null : payload.getFieldByKey("version")));
            });
    Collections.sort(rows);
    return rows;
  }

  /** Asserts that whole rows are those that stock reads. */
  private void assertSameRowsAsStock(TestTable table) throws Exception {
    Schema.Builder schema = Schema.newBuilder();
    table.stock().rowType().getFields().forEach(it -> schema.column(it.name(), it.type()));
    TestTable copy = new TestTable(folder, schema);
    copy(table.varve(), copy.varve());
    assertThat(copy.stockRows()).isNotEmpty().isEqualTo(table.stockRows());
  }

  @Test
  void filesThatAreShreddedDifferentlyGiveOneAnswer() throws Exception {
    TestTable table = appendTable();
    TestTable.write(table.stock(), TestRows.events(0, 100, 0));
    TestTable.write(
        table.stock().copy(Map.of("variant.inferShreddingSchema", "true")),
        TestRows.events(100, 200, 0));
    load(table.varve().copy(Map.of("varve.shred.payload", "amount string")), JSON, 200, 300, 0);

    assertThat(
            read(
                table.varve(),
                select(ID, AMOUNT).where(Filter.in(AMOUNT, List.of(5, 103, 105, 205)))))
        .containsExactly("105 105", "205 205", "5 5");
    assertSameRowsAsStock(table);
  }

  @Test
  void planningSkipsFilesByOrdinaryColumns() throws Exception {
    TestTable table = new TestTable(folder, TestTable.events().partitionKeys("day"));
    load(table.varve(), JSON, 0, 100, 1);
    load(table.varve(), JSON, 100, 200, 1);
    Filter filter =
        Filter.not(Filter.lessThan(ID, 190).or(Filter.notEqual(DAY, "day1")))
            .and(Filter.isNotNull(VERSION));

    assertThat(read(table.varve(), select(ID, DAY).where(filter)))
        .containsExactly("190 day1", "193 day1", "196 day1", "199 day1");
    assertThat(profile.get(Counter.FILES_READ)).isEqualTo(1);
    assertThat(profile.get(Counter.FILES_SKIPPED)).isEqualTo(7);
    assertThat(read(table.varve(), select(ID, DAY).where(Filter.isNull(DAY))))
        .hasSize(18)
        .contains("10 null");
  }

  @Test
  void pruningChangesNoAnswer() throws Exception {
    TestTable table = keyTable("write-only=true");
    for (int part = 0; part < 4; part++) {
      load(table.varve(), JSON, part * 40L, part * 40L + 50, part);
    }
    Random random = new Random(1);
    for (int i = 0; i < 40; i++) {
      Filter filter = randomFilter(random, 3);
      assertThat(read(table.varve(), select(ID, VERSION).where(filter)))
          .as("%s", filter)
          .isEqualTo(read(table.varve(), select(ID, VERSION).where(filter).pruning(false)));
    }
  }

  private static Filter randomFilter(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 14)) {
      case 0 -> Filter.atMost(ID, random.nextInt(170));
      case 1 -> Filter.greaterThan(ID, random.nextInt(170));
      case 2 -> Filter.in(ID, List.of(random.nextInt(170), random.nextInt(170)));
      case 3 -> Filter.startsWith(DAY, "day" + random.nextInt(3));
      case 4 -> Filter.isNull(DAY);
      case 5 -> Filter.lessThan(DAY, "day" + random.nextInt(3));
      case 6 -> Filter.equal(VERSION, random.nextInt(4));
      case 7, 8 -> Filter.not(randomFilter(random, depth - 1));
      case 9, 10, 11 -> randomFilter(random, depth - 1).and(randomFilter(random, depth - 1));
      default -> randomFilter(random, depth - 1).or(randomFilter(random, depth - 1));
    };
  }

  private TestTable updatedTable(String... options) throws Exception {
    TestTable table = keyTable(options);
    FileStoreTable shredded = table.varve().copy(Map.of("variant.inferShreddingSchema", "true"));
    TestTable.write(shredded, TestRows.events(0, 400, 1));
    TestTable.compact(shredded);
    TestTable.write(shredded, TestRows.events(100, 200, 2));
    TestTable.write(shredded, TestRows.deletes(150, 250));
    TestTable.write(shredded, TestRows.events(190, 210, 3));
    return table;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "write-only=true",
        "deletion-vectors.enabled=true",
        "changelog-producer=lookup",
        "data-file.thin-mode=true",
        "ignore-delete=true",
        "sequence.field=day"
      })
  void aPendingMergeRebuildsNoVariant(String option) throws Exception {
    TestTable table = updatedTable(option, "num-sorted-run.compaction-trigger=20");

    assertThat(read(table.varve(), select(ID, VERSION))).isEqualTo(stockVersions(table));
    assertThat(profile.get(Counter.ROWS_FROM_LEAF)).isPositive();
    assertThat(profile.get(Counter.ROWS_REBUILT)).isZero();
    assertSameRowsAsStock(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ascending", "descending"})
  void theSequenceFieldChoosesTheVersion(String order) throws Exception {
    TestTable table =
        keyTable("sequence.field=day", "sequence.field.sort-order=" + order, "write-only=true");
    Random random = new Random(2);
    for (int version = 0; version < 4; version++) {
      List<GenericRow> rows = new ArrayList<>();
      for (long id = 0; id < 200; id += random.nextInt(1, 4)) {
        GenericRow row =
            TestRows.event(random.nextInt(6) == 0 ? RowKind.DELETE : RowKind.INSERT, id, version);
        row.setField(1, BinaryString.fromString(TestRows.day(random.nextInt(11))));
        rows.add(row);
      }
      TestTable.write(table.varve(), rows);
    }

    assertThat(read(table.varve(), select(ID, VERSION))).isEqualTo(stockVersions(table));
    assertThat(profile.get(Counter.FILES_READ)).isEqualTo(8);
  }

  @Test
  void versionsWithOneSequenceNumberAreMergedAsByStock() throws Exception {
    TestTable table = keyTable("write-only=true");
    List<CommitMessage> messages = new ArrayList<>();
    for (int version = 0; version < 3; version++) {
      try (BatchTableWrite write = table.varve().newBatchWriteBuilder().newWrite()) {
        for (InternalRow row : TestRows.events(0, 50, version)) {
          write.write(row);
        }
        messages.addAll(write.prepareCommit());
      }
    }
    TestTable.commit(table.stock(), messages);

    assertThat(read(table.varve(), select(ID, VERSION))).isEqualTo(stockVersions(table));
  }

  @ParameterizedTest
  @ValueSource(strings = {"deduplicate", "partial-update", "aggregation"})
  void aFilterNeverBringsBackAnOldVersion(String engine) throws Exception {
    TestTable table = keyTable("merge-engine=" + engine, "write-only=true", TestTable.INFER);
    TestTable.write(table.varve(), TestRows.events(0, 10, 1));
    List<GenericRow> updates = TestRows.events(1, 9, 2);
    updates.forEach(row -> row.setField(1, BinaryString.fromString("later")));
    TestTable.write(table.varve(), updates);

    assertThat(read(table.varve(), select(ID).where(Filter.equal(VERSION, 1))))
        .containsExactly("0", "9");
    assertThat(read(table.varve(), select(ID).where(Filter.startsWith(DAY, "day"))))
        .containsExactly("0", "9");
    assertThat(read(table.varve(), select().limit(7))).hasSize(7);
    assertSameRowsAsStock(table);
  }

  @Test
  void schemaChangesAreFollowed() throws Exception {
    RowType place =
        RowType.builder().field("x", DataTypes.INT()).field("y", DataTypes.INT()).build();
    TestTable table =
        new TestTable(
            folder,
            TestTable.events().column("n", DataTypes.INT()).column("place", place),
            TestTable.INFER);
    Variant payload = GenericVariant.fromJson(TestRows.json(1, 1));
    BinaryString old = BinaryString.fromString("old");
    TestTable.write(
        table.stock(), List.of(GenericRow.of(1L, old, payload, 7, GenericRow.of(3, 4))));
    table.alter(
        SchemaChange.dropColumn("day"),
        SchemaChange.renameColumn("payload", "body"),
        SchemaChange.updateColumnType("n", DataTypes.BIGINT()),
        SchemaChange.renameColumn(new String[] {"place", "x"}, "east"));
    table.alter(
        SchemaChange.addColumn("day", DataTypes.STRING()),
        SchemaChange.addColumn("payload", DataTypes.VARIANT()),
        SchemaChange.addColumn(new String[] {"place", "x"}, DataTypes.INT(), null, null));
    int eastId = ((RowType) table.stock().rowType().getField("place").type()).getField("east").id();
    ReadRequest.Builder request =
        select(DAY, VERSION, Term.path("body", "$.version", ValueType.INT).as("body"))
            .select(Term.column("n"), Term.column(eastId), Term.column("place.x"));

    assertThat(read(table.varve(), request)).containsExactly("null null 1 7 3 null");
    assertThat(profile.get(Counter.FILES_READ)).isEqualTo(1);
    assertSameRowsAsStock(table);

    table.alter(SchemaChange.updateColumnType("n", DataTypes.DECIMAL(25, 2)));
    assertThat(read(table.varve(), request)).containsExactly("null null 1 7.00 3 null");
    assertSameRowsAsStock(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"avro", "orc"})
  void filesOfAnotherFormatAreReadThroughPaimon(String format) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("day", DataTypes.STRING());
    TestTable table = new TestTable(folder, schema, "file.format=" + format);
    TestTable.write(table.stock(), List.of(GenericRow.of(1L, null), GenericRow.of(2L, null)));
    table.alter(SchemaChange.setOption("file.format", "parquet"));
    table.alter(SchemaChange.addColumn("payload", DataTypes.VARIANT()));
    load(table.varve(), JSON, 3, 4, 5);

    assertThat(read(table.varve(), select(ID, VERSION).where(Filter.atLeast(ID, 2))))
        .containsExactly("2 null", "3 5");
  }

  @Test
  void anEarlierSnapshotALimitAndAnEmptyTableWork() throws Exception {
    TestTable table = appendTable();
    assertThat(read(table.varve(), select(ID))).isEmpty();
    for (int part = 0; part < 3; part++) {
      load(table.varve(), JSON, part * 10L, part * 10L + 10, 1);
    }

    assertThat(read(table.varve().copy(Map.of("scan.snapshot-id", "1")), select(ID))).hasSize(10);
    assertThat(read(table.varve(), select(ID).limit(15))).hasSize(15);
    assertThat(profile.get(Counter.FILES_READ)).isEqualTo(2);
    assertThatThrownBy(() -> read(table.varve(), select(Term.column("nothing"))))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("nothing");
  }

  @Test
  void anAppendTablesDeletionVectorsApply() throws Exception {
    TestTable table = appendTable("deletion-vectors.enabled=true", TestTable.INFER);
    load(table.varve(), JSON, 0, 100, 1);
    FileStoreTable stock = table.stock();
    BaseAppendDeleteFileMaintainer deletes =
        BaseAppendDeleteFileMaintainer.forUnawareAppend(
            stock.store().newIndexFileHandler(),
            stock.snapshotManager().latestSnapshot(),
            BinaryRow.EMPTY_ROW);
    DeletionVector vector = new BitmapDeletionVector();
    LongStream.range(2, 99).forEach(vector::delete);
    deletes.notifyNewDeletionVector(table.dataFiles().get(0).fileName(), vector);
    List<IndexFileMeta> index =
        deletes.persist().stream().map(IndexManifestEntry::indexFile).toList();
    DataIncrement increment = new DataIncrement(List.of(), List.of(), List.of(), index, List.of());
    TestTable.commit(
        stock,
        List.of(
            new CommitMessageImpl(
                BinaryRow.EMPTY_ROW, 0, null, increment, CompactIncrement.emptyIncrement())));

    assertThat(read(table.varve(), select(ID, Term.rowPosition())))
        .containsExactly("0 0", "1 1", "99 99");
    assertThat(table.varveRows()).hasSize(3).isEqualTo(table.stockRows());
  }

  @Test
  void aLookupMergesOnlyItsKey() throws Exception {
    TestTable table = updatedTable("write-only=true");
    long before = Activity.ROWS_READ.sum();

    assertThat(read(table.varve(), select(ID, VERSION).where(Filter.in(ID, List.of(160, 195)))))
        .containsExactly("195 3");
    assertThat(Activity.ROWS_READ.sum() - before).isLessThan(10);
  }
}
