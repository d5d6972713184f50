package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.assertNativeAndStock;
import static io.varve.tests.spark.Sql.rows;
import static io.varve.tests.spark.Sql.sql;
import static io.varve.tests.spark.Sql.stock;
import static io.varve.tests.spark.Sql.stockRows;
import static io.varve.tests.spark.Sql.with;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.host.Activity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.types.variant.VariantBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and settings that Varve didn't choose give stock's answers. */
class SameAnswersTest {
  private static final String COLUMNS = "(id BIGINT, flag BOOLEAN, v VARIANT)";

  static String numbered(int rows) {
    return "SELECT id, id % 2 = 0 AS flag, parse_json(concat('{\"n\":', id, ',\"s\":\"', sha2(string(id), 256), '\"}')) AS v FROM range(0, "
        + rows
        + ", 1, 1)";
  }

  static String create(Kind kind, String name, boolean shredded, String... properties) {
    sql("CREATE TABLE %s %s %s", kind.table(name), COLUMNS, kind.storage(shredded, properties));
    return kind.table(name);
  }

  @Test
  void boundsOfAnArraysElementsSkipNoArray() throws IOException {
    String table = create(Kind.ICEBERG, "tags", true);
    sql("INSERT INTO %s SELECT 1, true, parse_json('{\"tags\":[\"a\",\"b\"]}')", table);
    Table files = new HadoopTables().load(Kind.ICEBERG.folder(Sql.WAREHOUSE, "tags").toString());
    DataFile file;
    try (var tasks = files.newScan().planFiles()) {
      file = tasks.iterator().next().file();
    }
    Metrics bounds =
        new Metrics(1L, null, null, null, null, Map.of(3, bound("a")), Map.of(3, bound("b")));
    files
        .newOverwrite()
        .overwriteByRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
        .addFile(
            DataFiles.builder(files.spec())
                .withPath(file.location())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withMetrics(bounds)
                .build())
        .commit();
    sql("REFRESH TABLE " + table);
    assertNativeAndStock(
        "SELECT id FROM %s WHERE variant_get(v, '$.tags', 'string') LIKE '[%%'", table);
  }

  private static ByteBuffer bound(String value) throws IOException {
    var parsed = VariantBuilder.parseJson("{\"$['tags']\":\"" + value + "\"}", false);
    return ByteBuffer.allocate(parsed.getMetadata().length + parsed.getValue().length)
        .put(parsed.getMetadata())
        .put(parsed.getValue())
        .flip();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangedByteIsAnError(boolean byHadoop) throws IOException {
    Path folder = Sql.WAREHOUSE.resolve("changed_" + byHadoop);
    sql(numbered(1000))
        .write()
        .option("compression", "none")
        .option("parquet.page.write-checksum.enabled", !byHadoop)
        .parquet(folder.toString());
    String query = "SELECT v FROM parquet.`" + folder + "`";
    assertNativeAndStock(query);
    Path file = Disk.dataFiles(folder).get(0);
    byte[] bytes = Files.readAllBytes(file);
    // The hash of "500" starts so.
    bytes[new String(bytes, ISO_8859_1).indexOf("0604cd3138fe")] ^= 1;
    if (byHadoop) {
      Files.write(file, bytes);
    } else {
      Disk.replace(file, bytes);
    }
    assertThatThrownBy(() -> rows(query))
        .rootCause()
        .hasMessageContaining(file.toString())
        .message()
        .containsIgnoringCase("checksum");
  }

  @Test
  @AllowsFallback
  void aWriterThatAFunctionOpensGetsNoSayInDeferredJson() {
    String audit = create(Kind.ICEBERG, "audit", false);
    String avro = create(Kind.ICEBERG, "audited", false, "write.format.default=avro");
    String location = Kind.ICEBERG.folder(Sql.WAREHOUSE, "audit").toString();
    Sql.SPARK
        .udf()
        .register("audit", (UDF1<Long, Long>) id -> audit(location, id), DataTypes.LongType);
    long written = Activity.FILES_WRITTEN.sum();
    sql(
        "INSERT INTO %s SELECT audit(id), true, parse_json(concat('{\"a\":', id, '}')) FROM range(1, 3, 1, 1)",
        avro);
    assertThat(Activity.FILES_WRITTEN.sum() - written).as(audit).isEqualTo(2);
    assertThat(stockRows("SELECT v FROM " + avro)).containsExactly("[{\"a\":1}]", "[{\"a\":2}]");
  }

  private static long audit(String location, long id) throws IOException {
    Table table = new HadoopTables().load(location);
    try (DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, id).build().newOutputFile(),
                table.spec(),
                null)) {
      writer.write(
          GenericRecord.create(table.schema())
              .copy("id", id, "v", Variant.of(Variants.emptyMetadata(), Variants.of(id))));
    }
    return id;
  }

  /** One key for everything, and a footer that anyone can read. */
  public static final class Keys
      implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
    private static final byte[] KEY = "a key for a test".getBytes(UTF_8);

    @Override
    public FileEncryptionProperties getFileEncryptionProperties(
        Configuration unused, org.apache.hadoop.fs.Path file, WriteSupport.WriteContext context) {
      return FileEncryptionProperties.builder(KEY.clone()).withPlaintextFooter().build();
    }

    @Override
    public FileDecryptionProperties getFileDecryptionProperties(
        Configuration unused, org.apache.hadoop.fs.Path file) {
      return FileDecryptionProperties.builder().withFooterKey(KEY.clone()).build();
    }
  }

  @Test
  void anEncryptedFileIsStocksAndIsNeverTakenForCorrupt() {
    String folder = Sql.WAREHOUSE.resolve("encrypted").toString();
    String query = "SELECT id, variant_get(v, '$.n', 'int') FROM parquet.`" + folder + "`";
    with(
        Map.of(
            "parquet.crypto.factory.class",
            Keys.class.getName(),
            "spark.sql.files.ignoreCorruptFiles",
            "true"),
        () -> {
          sql(numbered(100)).write().parquet(folder);
          assertThat(
                  Sql.notices(
                      () -> assertThat(rows(query)).hasSize(100).isEqualTo(stockRows(query))))
              .anyMatch(notice -> notice.contains("encrypted"));
          assertThatThrownBy(() -> rows(query)).hasStackTraceContaining("varve.strict");
          return null;
        });
  }

  /** Stock Iceberg refuses an unsigned typed_value too. */
  static Stream<Kind> readersOfUnsignedValues() {
    return Kind.all().filter(kind -> kind != Kind.ICEBERG);
  }

  @ParameterizedTest
  @MethodSource("readersOfUnsignedValues")
  void aFileThatOnlyStockReadsGoesToStock(Kind kind) throws IOException {
    String table = create(kind, "unsigned", true, "varve.shred.v=n tinyint");
    Sql.insert(table, "n tinyint", numbered(100));
    for (Path file : Disk.dataFiles(kind.folder(Sql.WAREHOUSE, "unsigned"))) {
      // In the footer's Thrift, INT_8 becomes UINT_8, and isSigned false.
      String bytes = Files.readString(file, ISO_8859_1);
      Disk.replace(
          file,
          bytes
              .replaceAll("(?s)(typed_value%)\\x1E(.{0,8}?\\xAC\\x13\\x08)\\x11", "$1\026$2\022")
              .getBytes(ISO_8859_1));
    }
    String query = "SELECT id, variant_get(v, '$.n', 'int'), v FROM " + table + " WHERE id >= 7";
    List<String> expected = stockRows(query);
    assertThat(Sql.notices(() -> assertThat(rows(query)).isEqualTo(expected)))
        .anyMatch(notice -> notice.contains("leaves this to stock"));
    assertThat(expected).hasSize(93);
  }

  @Test
  @AllowsFallback
  void icebergGoesOnFromTheRowAtWhichNativeCodeGivesUp() throws IOException {
    String table = create(Kind.ICEBERG, "handed_over", true, "write.delete.mode=merge-on-read");
    Path file = Sql.WAREHOUSE.resolve("key_in_both.parquet");
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
        message table { optional int64 id = 1; optional group v = 3 { required binary metadata; optional binary value;
          optional group typed_value { required group n { optional binary value; optional int64 typed_value; } } } }""");
    var both = VariantBuilder.parseJson("{\"n\":0}", false);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      for (long id = 0; id < 30_000; id++) {
        Group row = new SimpleGroup(type).append("id", id);
        Group variant =
            row.addGroup("v").append("metadata", Binary.fromConstantByteArray(both.getMetadata()));
        if (id == 20_000) {
          variant.append("value", Binary.fromConstantByteArray(both.getValue()));
        }
        variant.addGroup("typed_value").addGroup("n").append("typed_value", id);
        writer.write(row);
      }
    }
    Table files =
        new HadoopTables().load(Kind.ICEBERG.folder(Sql.WAREHOUSE, "handed_over").toString());
    files
        .newAppend()
        .appendFile(
            DataFiles.builder(files.spec())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(30_000)
                .build())
        .commit();
    sql("REFRESH TABLE " + table);
    sql("DELETE FROM %s WHERE id IN (5, 25000)", table);
    Dataset<Row> query =
        assertNativeAndStock("SELECT id, _pos, v FROM %s WHERE id <> 29000", table);
    assertThat(Plans.metric(query, "varve_files_left_to_stock")).isOne();
    assertThat(Plans.metric(query, "varve_rows_rebuilt")).isPositive();
  }

  @Test
  @AllowsFallback
  void sparkGoesOnFromTheRowAtWhichNativeCodeGivesUp() {
    // Spark's parser stops at 1,000 levels, as Varve does, but a struct around the value adds one.
    String folder = Sql.WAREHOUSE.resolve("deep").toString();
    stock(
        () -> {
          sql("""
          SELECT id, to_variant_object(named_struct('a''b', id, 'deep', array(parse_json(
            IF(id = 20000, repeat('[', 1000) || repeat(']', 1000), '[]'))))) AS v
          FROM range(0, 30000, 1, 1)"""
                  .replace("''", "\\'"))
              .write()
              .parquet(folder);
          return null;
        });
    Dataset<Row> query =
        assertNativeAndStock(
            "SELECT id, _metadata.row_index, variant_get(v, '$[\"a\\'b\"]', 'int'), length(variant_get(v, '$.deep', 'string')) FROM parquet.`"
                + folder
                + "` WHERE variant_get(v, '$[\"a\\'b\"]', 'int') NOT IN (3, 29000) AND v IS NOT NULL");
    assertThat(Plans.metric(query, "varve_files_left_to_stock")).isOne();
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aTableOfLongStringsIsNotBroadcast(Kind kind) {
    String table = create(kind, "prompts", true);
    sql(
        "INSERT INTO %s SELECT id, true, parse_json(concat('{\"prompt\":\"', array_join(transform(sequence(1, 128), i -> sha2(concat(id, ' ', i), 256)), ''), '\"}')) FROM range(0, 600, 1, 1)",
        table);
    String join =
        "SELECT max(variant_get(v, '$.prompt', 'string')) FROM "
            + table
            + " JOIN range(200000) USING (id)";
    with(
        Map.of(
            "spark.sql.autoBroadcastJoinThreshold", "1MB", "spark.sql.adaptive.enabled", "false"),
        () ->
            assertThat(Plans.nodes(assertNativeAndStock(join), BroadcastHashJoinExec.class).count())
                .isZero());
  }

  @ParameterizedTest
  @MethodSource("io.varve.tests.spark.Kind#all")
  void aBatchOutlivesItsTaskForAnotherThreadThatReadsIt(Kind kind) {
    String table = create(kind, "late_reader", false);
    sql("INSERT INTO " + table + " " + numbered(1000));
    List<String> late =
        sql("SELECT variant_get(v, '$.s', 'string') FROM " + table)
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(LateReader::start)
            .collect();
    assertThat(LateReader.finish(late.size()))
        .isNotEmpty()
        .allMatch(hash -> hash.matches("[0-9a-f]{64}"));
  }
}
