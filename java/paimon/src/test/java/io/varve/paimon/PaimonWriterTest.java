package io.varve.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.varve.BadRowException;
import io.varve.Shredding;
import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.WrittenFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.BinaryVector;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonWriterTest extends PaimonTestBase {
  private static final String EXPLICIT =
      """
      variant.shreddingSchema={"type":"ROW","fields":[{"name":"payload","type":{"type":"ROW",\
      "fields":[{"name":"amount","type":"INT"},{"name":"version","type":"VARIANT"},\
      {"name":"items","type":{"type":"ARRAY","element":{"type":"ROW","fields":\
      [{"name":"qty","type":"BIGINT"}]}}}]}}]}""";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "variant.inferShreddingSchema=false",
        TestTable.INFER,
        EXPLICIT,
        "file.compression=snappy",
        "file.compression=gzip",
        "file.compression=lz4_raw",
        "file.compression=none",
        "file-index.bloom-filter.columns=day",
        "write-buffer-for-append=true",
        "row-tracking.enabled=true",
        "parquet.bloom.filter.enabled=true",
      })
  void stockReadsWhatIsWrittenUnderAnOption(String option) throws Exception {
    TestTable table = appendTable(option);
    List<WrittenFile> files = load(table.varve(), JSON, 0, 500, 1);

    assertThat(files).singleElement().extracting(WrittenFile::rows).isEqualTo(500L);
    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 500, 1)));
  }

  @Test
  void partitionsAndBucketsAreThoseOfStock() throws Exception {
    String[] options = {"bucket=3", "bucket-key=id", "write-only=true", TestTable.INFER};
    TestTable ours = new TestTable(folder, TestTable.events().partitionKeys("day"), options);
    TestTable theirs = new TestTable(folder, TestTable.events().partitionKeys("day"), options);
    load(ours.varve(), JSON, 0, 600, 1);
    TestTable.write(theirs.stock(), TestRows.events(0, 600, 1));

    assertThat(rowsByBucket(ours)).hasSize(12).isEqualTo(rowsByBucket(theirs));
  }

  private static Map<List<Object>, List<String>> rowsByBucket(TestTable table) throws IOException {
    Map<List<Object>, List<String>> rows = new HashMap<>();
    for (DataSplit split : table.splits()) {
      rows.put(
          List.of(split.partition(), split.bucket()),
          TestTable.read(table.stock().newReadBuilder(), List.of(split)));
    }
    return rows;
  }

  @Test
  void oneLargeBatchRollsAtTheTargetSize() throws Exception {
    TestTable table = appendTable("target-file-size=64kb", "file.compression=none");
    List<WrittenFile> files = load(table.varve(), JSON, 0, 10_000, 1);

    assertThat(files.subList(0, files.size() - 1))
        .hasSizeGreaterThan(3)
        .allSatisfy(file -> assertThat(file.length()).isBetween(32L << 10, 128L << 10));
    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 10_000, 1)));
  }

  @Test
  void filesKeepToTheTargetNumberOfRows() throws Exception {
    TestTable table = appendTable("target-file-row-num=200");

    assertThat(load(table.varve(), JSON, 0, 500, 1))
        .extracting(WrittenFile::rows)
        .containsExactly(200L, 200L, 100L);
  }

  @Test
  void shreddingFollowsPaimonsOptionsThenOursThenTheCallers() throws Exception {
    String own = "varve.shred.payload=user.name string";
    WriteOptions caller =
        WriteOptions.builder().json("payload").shredding(Shredding.parse("version int")).build();

    assertThat(shredded(appendTable(), JSON)).isEmpty();
    assertThat(shredded(appendTable(TestTable.INFER), JSON)).contains("$.amount", "$.user.name");
    assertThat(shredded(appendTable(TestTable.INFER, "variant.shredding.maxSchemaDepth=1"), JSON))
        .contains("$.amount")
        .doesNotContain("$.user.name");
    assertThat(shredded(appendTable(TestTable.INFER, EXPLICIT), JSON))
        .contains("$.amount", "$.items[*].qty")
        .doesNotContain("$.user.name");
    assertThat(shredded(appendTable(EXPLICIT, own), JSON)).containsExactly("$.user.name");
    assertThat(shredded(appendTable(own), caller)).containsExactly("$.version");
    assertThat(shredded(keyTable(own), caller)).containsExactly("$.version");
  }

  private List<String> shredded(TestTable table, WriteOptions options) throws Exception {
    return load(table.varve(), options, 0, 200, 1).get(0).columns().stream()
        .flatMap(column -> column.path().stream())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "none",
        "auto",
        "amount int, user.score decimal(9,1), items[].qty tinyint, ['a b'].c[][] date",
        "at timestamp, id uuid, blob binary",
        "version string, *"
      })
  void tablePropertiesServeStockAndVarve(String shredding) throws Exception {
    Map<String, String> properties =
        VarvePaimon.tableProperties("payload", Shredding.parse(shredding));
    TestTable table = new TestTable(folder, TestTable.events().options(properties));
    load(table.varve(), JSON, 0, 100, 1);
    TestTable.write(table.stock(), TestRows.events(100, 200, 1));

    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 200, 1)));
    for (Path file : table.parquetFiles()) {
      assertThat(Footers.schema(file).contains("typed_value")).isEqualTo(!shredding.equals("none"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"variant.inferShreddingSchema=false", EXPLICIT})
  void theVariantLayoutIsPaimons(String option) throws Exception {
    TestTable ours = appendTable(option);
    TestTable theirs = appendTable(option);
    load(ours.varve(), JSON, 0, 10, 1);
    TestTable.write(theirs.stock(), TestRows.events(0, 10, 1));

    assertThat(Footers.leaves(ours.parquetFiles().get(0)))
        .isEqualTo(Footers.leaves(theirs.parquetFiles().get(0)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "counts", "truncate(16)", "full"})
  void everyTypeIsStoredAndCountedAsByStock(String statsMode) throws Exception {
    String mode = "metadata.stats-mode=" + statsMode;
    TestTable theirs = new TestTable(folder, withNanos(), mode);
    TestTable ours = new TestTable(folder, withNanos(), mode);
    List<InternalRow> rows = EveryType.rows(theirs.stock().rowType(), 300);
    TestTable.write(theirs.stock(), rows);
    copy(theirs.varve(), ours.varve());

    assertThat(ours.stockRows()).isEqualTo(expected(ours, rows));
    assertThat(Footers.schema(ours.parquetFiles().get(0)))
        .isEqualTo(Footers.schema(theirs.parquetFiles().get(0)));
    assertThat(Footers.statistics(ours)).isEqualTo(Footers.statistics(theirs));
  }

  private static Schema.Builder withNanos() {
    return EveryType.schema()
        .column("nanos", DataTypes.TIMESTAMP(9))
        .column("instant", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(9));
  }

  @Test
  void everyTypePassesThroughTheRowCursor() throws Exception {
    TestTable source = new TestTable(folder, withNanos());
    TestTable keyed =
        new TestTable(folder, withNanos().primaryKey("c4"), "bucket=1", TestTable.INFER);
    List<InternalRow> rows = EveryType.rows(source.stock().rowType(), 300);
    TestTable.write(source.stock(), rows);
    copy(source.varve(), keyed.varve());

    assertThat(keyed.stockRows()).isEqualTo(expected(keyed, rows));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bucket=2",
        "bucket=-1",
        "deletion-vectors.enabled=true",
        "changelog-producer=lookup",
        "data-file.thin-mode=true"
      })
  void aPrimaryKeyTableKeepsTheLastVersion(String option) throws Exception {
    TestTable table = keyTable(option, TestTable.INFER, "dynamic-bucket.target-row-num=100");
    load(table.varve(), JSON, 0, 300, 1);
    List<WrittenFile> files = load(table.varve(), JSON, 200, 400, 2);

    List<InternalRow> rows = new ArrayList<>(TestRows.events(0, 200, 1));
    rows.addAll(TestRows.events(200, 400, 2));
    assertThat(table.stockRows()).isEqualTo(expected(table, rows));
    assertThat(files.stream().mapToLong(WrittenFile::rows).sum()).isEqualTo(200);
  }

  @Test
  void defaultValuesReplaceNulls() throws Exception {
    TestTable table = appendTable();
    table.alter(SchemaChange.updateColumnDefaultValue(new String[] {"day"}, "someday"));
    load(table.varve(), JSON, 10, 11, 1);

    assertThat(table.stockRows()).singleElement().asString().contains("someday");
  }

  @Test
  void manyWritersFeedOneCommit() throws Exception {
    TestTable table = appendTable();
    List<CommitMessage> messages = new ArrayList<>();
    for (int part = 0; part < 3; part++) {
      try (VectorSchemaRoot batch = TestRows.jsonBatch(allocator, part * 50L, part * 50L + 50, 1);
          PaimonWriter writer = PaimonWriter.open(table.varve(), JSON)) {
        writer.write(batch);
        messages.addAll(writer.finish());
      }
    }
    TestTable.commit(table.stock(), messages);

    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 150, 1)));
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void abortDeletesEveryFile(boolean keyed, boolean afterFinish) throws Exception {
    String small = "target-file-size=8kb";
    TestTable table = keyed ? keyTable(small, "changelog-producer=input") : appendTable(small);
    try (VectorSchemaRoot batch = TestRows.jsonBatch(allocator, 0, 3000, 1);
        PaimonWriter writer = PaimonWriter.open(table.varve(), JSON)) {
      writer.write(batch);
      if (afterFinish) {
        writer.finish();
        assertThat(table.files()).isNotEmpty();
        writer.abort();
        assertThatThrownBy(() -> writer.write(batch)).hasMessage("The writer has aborted");
      }
    }
    assertThat(table.files()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void badJsonIsNamedByItsRow(boolean keyed) throws Exception {
    TestTable table =
        keyed ? keyTable() : new TestTable(folder, TestTable.events().partitionKeys("day"));
    try (VectorSchemaRoot batch = TestRows.jsonBatch(allocator, 0, 20, 1);
        PaimonWriter writer = PaimonWriter.open(table.varve(), JSON)) {
      VarCharVector payloads = (VarCharVector) batch.getVector("payload");
      payloads.getDataBuffer().setByte(payloads.getStartOffset(17), '?');

      assertThatThrownBy(() -> writer.write(batch))
          .isInstanceOfSatisfying(BadRowException.class, e -> assertThat(e.row()).isEqualTo(17));
      assertThatThrownBy(writer::finish).hasMessage("The writer has failed");
    }
    assertThat(table.files()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"TIMEMICRO,time,false", "TIMESTAMPNANO,nanosecond|_ns,false", "TIMEMICRO,time,true"})
  void valuesThatStockCannotReadAreRefusedByName(MinorType type, String name, boolean keyed)
      throws Exception {
    TestTable table = keyed ? keyTable() : appendTable();
    Field payload =
        new Field(
            "payload",
            FieldType.nullable(ArrowType.Struct.INSTANCE),
            List.of(Field.nullable("at", type.getType())));
    BigIntVector id = new BigIntVector("id", allocator);
    StructVector struct = (StructVector) payload.createVector(allocator);
    try (VectorSchemaRoot batch = VectorSchemaRoot.of(id, struct);
        PaimonWriter writer =
            PaimonWriter.open(table.varve(), WriteOptions.builder().typed("payload").build())) {
      batch.allocateNew();
      id.set(0, 1);
      struct.setIndexDefined(0);
      ((BaseFixedWidthVector) struct.getChild("at")).setIndexDefined(0);
      batch.setRowCount(1);

      assertThatThrownBy(() -> writer.write(batch))
          .isInstanceOf(BadRowException.class)
          .hasMessageFindingMatch(name);
    }
    assertThat(table.files()).isEmpty();
  }

  @Test
  void keysAcrossPartitionsAreRefused() throws Exception {
    TestTable table =
        new TestTable(folder, TestTable.events().partitionKeys("day").primaryKey("id"));

    assertThatThrownBy(() -> PaimonWriter.open(table.varve(), JSON))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("across partitions");
  }

  @ParameterizedTest
  @ValueSource(strings = {"geo_features", "llm_calls", "mdn_compat", "spark_events"})
  void realDataIsReadByEachSideAsTheOtherWroteIt(String name) throws Exception {
    Path file = Path.of(System.getProperty("varve.data"), "real", name + ".jsonl.gz");
    assumeTrue(Files.exists(file), file + " is absent");
    List<GenericRow> rows = new ArrayList<>();
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(new GZIPInputStream(Files.newInputStream(file)), UTF_8))) {
      lines
          .lines()
          .limit(300)
          .forEach(
              line ->
                  rows.add(GenericRow.of((long) rows.size(), null, GenericVariant.fromJson(line))));
    }
    TestTable theirs = appendTable(TestTable.INFER);
    TestTable ours = appendTable(TestTable.INFER);
    TestTable.write(theirs.stock(), rows);
    copy(theirs.varve(), ours.varve());

    assertThat(ours.stockRows()).isEqualTo(expected(ours, rows));
  }

  @Test
  void aRowKindFieldDeletes() throws Exception {
    TestTable source = appendTable();
    TestTable table = keyTable("rowkind.field=day");
    TestTable.write(
        source.stock(),
        Stream.of("1 +I", "2 +I", "1 -D")
            .map(it -> it.split(" "))
            .map(it -> GenericRow.of(Long.valueOf(it[0]), BinaryString.fromString(it[1]), null))
            .toList());
    copy(source.varve(), table.varve());

    assertThat(table.stockRows()).containsExactly("+I(2, +I, null)");
  }

  @Test
  void vectorsAndBlobsPassThroughPaimon() throws Exception {
    Schema.Builder schema =
        TestTable.events()
            .column("embedding", DataTypes.VECTOR(2, DataTypes.FLOAT()))
            .column("image", DataTypes.BLOB());
    String[] options = {"row-tracking.enabled=true", "data-evolution.enabled=true"};
    TestTable source = new TestTable(folder, schema, options);
    TestTable table = new TestTable(folder, schema, options);
    List<GenericRow> rows =
        List.of(
            GenericRow.of(
                1L,
                null,
                GenericVariant.fromJson("[1]"),
                BinaryVector.fromPrimitiveArray(new float[] {1, 2}),
                Blob.fromData(new byte[] {3, 4})));
    TestTable.write(source.stock(), rows);
    copy(source.stock(), table.stock());

    assertThat(table.stockRows()).isEqualTo(expected(table, rows));
  }

  @Test
  void partitionsOfEachTypeAreThoseOfStock() throws Exception {
    String[] keys = {"c0", "c1", "c8", "c12", "c15", "c16", "c18", "c20"};
    TestTable theirs = new TestTable(folder, EveryType.schema().partitionKeys(keys));
    TestTable ours = new TestTable(folder, EveryType.schema().partitionKeys(keys));
    List<InternalRow> rows = EveryType.rows(theirs.stock().rowType(), 8);
    TestTable.write(theirs.stock(), rows);
    copy(theirs.varve(), ours.varve());

    assertThat(rowsByBucket(ours)).hasSize(8).isEqualTo(rowsByBucket(theirs));
  }
}
