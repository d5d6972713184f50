package io.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A load puts no null and no record's number where a table needs a real value. */
class LoadRulesTest extends CommandTest {
  private static final String FIRST = "{\"id\":1}\n{\"id\":2}\n{\"id\":3}\n";
  private static final String SECOND = "{\"id\":4}\n{\"id\":5}\n";
  private static final String EVENT = "{\"id\":7,\"k\":\"a\",\"ts\":\"2024-02-29T10:00:00Z\"}";
  private static final String ID_FLAG = "--column '$.id:bigint:id'";

  @ParameterizedTest
  @ValueSource(strings = {"--primary-key=id", "--property=primary-key=id"})
  void aKeyOfNumbersTakesNoSecondLoad(String key) throws IOException {
    String table = target("paimon");
    Result first = load(FIRST, table, key, "--property=bucket=1");
    first.succeeded();
    assertThat(first.err()).contains("no second load", ID_FLAG);
    List<Path> before = files();

    assertThat(load(SECOND, table).failed(2)).contains("would overwrite", ID_FLAG);
    assertThat(load(FIRST, table, "--column=$.id:bigint:id").failed(2)).contains("a new table");
    assertThat(files()).isEqualTo(before);
    assertThat(values(table, "$.id")).containsExactly("1", "2", "3");

    varve("copy", table, target("paimon", "copy")).succeeded();
    load(FIRST, target("paimon", "copy"), "--column=$.id:bigint:id").failed(2);
  }

  @Test
  void aKeyFromTheRecordsKeepsEveryRow() {
    load(FIRST, target("paimon"), "--primary-key=id", "--column=$.id:bigint:id").succeeded();
    load(SECOND, target("paimon")).succeeded();

    assertThat(values(target("paimon"), "id")).containsExactly("1", "2", "3", "4", "5");
  }

  @Test
  void numberedReplacesRowsByTheirNumber() {
    load("", target("paimon"), "--primary-key=id").succeeded();
    load(FIRST, target("paimon")).succeeded();
    load(SECOND, target("paimon"), "--numbered").succeeded();

    assertThat(values(target("paimon"), "$.id")).containsExactly("4", "5", "3");
    assertThat(load(FIRST, target("parquet"), "--numbered", "--column=$.id:bigint").failed(2))
        .contains("no use");
  }

  @Test
  void ofTwoFirstLoadsWithAKeyOfNumbersOneIsRefused() {
    String table = target("paimon");
    InputStream overtaken =
        new ByteArrayInputStream(SECOND.getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] bytes, int offset, int length) {
            if (pos == 0) {
              load(FIRST, table, "--primary-key=id").succeeded();
            }
            return super.read(bytes, offset, length);
          }
        };

    assertThat(run(overtaken, 0, "load", "-", table, "--primary-key=id").failed(2))
        .contains("would overwrite");
    assertThat(values(table, "$.id")).containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          primary-key=id bucket=1                                | id, which is in the primary key | $.id:bigint:id
          primary-key=k bucket=1                                 | k, which is in the primary key  | $.k:string:k
          primary-key=k bucket=1 sequence.field=ts               | ts, which decides which row     | $.k:string:k $.ts:timestamp:ts
          partition=k                                            | k, which partitions the table   | $.k:string:k
          partition=id                                           | id, which partitions the table  | $.id:bigint:id
          bucket=2 bucket-key=k                                  | k, which chooses a row's bucket | $.k:string:k
          """)
  void anotherProgramsPaimonTable(String options, String message, String lifts) throws Exception {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("k", DataTypes.STRING())
            .column("ts", DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3))
            .column("v", DataTypes.VARIANT());
    for (String option : options.split(" ", -1)) {
      schema.option(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    new FileSystemSchemaManager(
            LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.resolve("t").toUri()))
        .createTable(schema.build());

    assertRefusedUntilLifted(target("paimon"), message, lifts.split(" ", -1));
  }

  @Test
  void aPartitionIsNotLeftNull() throws IOException {
    String table = iceberg(timestamp(), spec -> spec.day("ts"));

    assertRefusedUntilLifted(table, "ts, which partitions the table", "$.ts:timestamp:ts");
    assertThat(read(table, "--where", "ts >= '2024-02-29'")).hasSize(1);
  }

  @Test
  void aPartitionIsNotMadeUp() throws IOException {
    String table = iceberg(optional(1, "id", Types.LongType.get()), spec -> spec.bucket("id", 4));

    assertRefusedUntilLifted(table, "id, which partitions the table", "$.id:bigint:id");
  }

  @Test
  void aRequiredIdIsTheNumberOnlyIfTheUserSaysSo() throws IOException {
    String table = iceberg(required(1, "id", Types.LongType.get()), spec -> spec);

    assertRefusedUntilLifted(table, "id, which can't be null", "$.id:bigint:id");
    load(EVENT, table, "--numbered").succeeded();
    assertThat(values(table, "id")).containsExactlyInAnyOrder("7", "0");
  }

  @Test
  void aColumnWithADefaultNeedsNoFlag() {
    Types.NestedField region =
        Types.NestedField.required("region")
            .withId(1)
            .ofType(Types.StringType.get())
            .withWriteDefault(Expressions.lit("west"))
            .build();
    String table = iceberg(region, spec -> spec.identity("region"));
    Result loaded = load(EVENT, table);

    loaded.succeeded();
    assertThat(loaded.err()).isEmpty();
    assertThat(values(table, "region")).containsExactly("\"west\"");
  }

  @Test
  void anyOtherColumnThatIsLeftNullIsNamed() {
    Result loaded = load(EVENT, iceberg(timestamp(), spec -> spec));

    loaded.succeeded();
    assertThat(loaded.err()).contains("ts is null in the new rows");
  }

  @Test
  void aTableThatWasCreatedWithBucketsOfNumbersNeedsNoFlagLater() {
    load(FIRST, target("iceberg"), "--partition-by=bucket(2,id)", "--shred=none").succeeded();
    load(SECOND, target("iceberg")).succeeded();

    assertThat(read(target("iceberg"))).hasSize(5);
  }

  @Test
  void aCopyLeavesNoPartitionNull() {
    String table = iceberg(timestamp(), spec -> spec.day("ts"));
    load(EVENT, target("parquet", "source")).succeeded();

    assertThat(varve("copy", target("parquet", "source"), table).failed(2))
        .contains("has no column ts", "partitions the table");
  }

  private void assertRefusedUntilLifted(String table, String message, String... lifts)
      throws IOException {
    List<Path> before = files();
    String refusal = load(EVENT, table).failed(2);
    assertThat(refusal).contains(message);
    assertThat(files()).isEqualTo(before);

    Object[] flags = new Object[lifts.length];
    for (int i = 0; i < lifts.length; i++) {
      assertThat(refusal).contains("--column '" + lifts[i] + "'");
      flags[i] = "--column=" + lifts[i];
    }
    load(EVENT, table, flags).succeeded();
    for (String lift : lifts) {
      String name = lift.substring(lift.lastIndexOf(':') + 1);
      String start = Map.of("id", "7", "k", "\"a\"", "ts", "\"2024-02-29").get(name);
      assertThat(values(table, name)).singleElement().asString().startsWith(start);
    }
  }

  private static Types.NestedField timestamp() {
    return optional(1, "ts", Types.TimestampType.withZone());
  }

  /** A table that Iceberg itself makes, of this column and a Variant. */
  private String iceberg(Types.NestedField column, UnaryOperator<PartitionSpec.Builder> spec) {
    var schema =
        new org.apache.iceberg.Schema(column, optional(2, "payload", Types.VariantType.get()));
    new HadoopTables(new Configuration())
        .create(
            schema,
            spec.apply(PartitionSpec.builderFor(schema)).build(),
            Map.of("format-version", "3"),
            folder.resolve("t").toString());
    return target("iceberg");
  }

  private static List<String> values(String table, String item) {
    return read(table, "--select", item + " AS x").stream()
        .map(line -> line.replaceAll("^\\{\"x\":|}$", ""))
        .toList();
  }
}
