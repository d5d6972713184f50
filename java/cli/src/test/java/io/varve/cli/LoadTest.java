package io.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LoadTest extends CommandTest {
  private static final String ORDERS =
      """
      {"at":"2024-02-29T10:00:00Z","key":"a","n":1,"region":"west"}
      {"at":"2024-03-01T10:00:00Z","key":"b","n":"many","region":"east"}
      """;

  @ParameterizedTest
  @MethodSource(KINDS)
  void createsTheTargetAndSaysWhatItDid(String kind) {
    assertThat(load("{\"a\":1}\n{\"a\":2,\"b\":[\"x\"]}\n", target(kind)).succeeded())
        .contains("Loaded 2 rows", "of JSON became", "in 1 file", "rows/s", "$.a, $.b[*]");
    assertThat(read(target(kind)))
        .containsExactly(
            "{\"id\":0,\"payload\":{\"a\":1}}", "{\"id\":1,\"payload\":{\"a\":2,\"b\":[\"x\"]}}");
  }

  @ParameterizedTest
  @MethodSource(TABLES)
  void anAppendFollowsTheTablesShredding(String kind) {
    load(ORDERS, target(kind), "--shred", "key string").succeeded();

    assertThat(load(ORDERS, target(kind)).succeeded()).contains("1 path shredded: $.key");
    assertThat(load(ORDERS, target(kind), "--shred", "none").succeeded()).contains("No paths");
    assertThat(read(target(kind), "--select", "id"))
        .hasSize(6)
        .containsOnly("{\"id\":0}", "{\"id\":1}");
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void emptyInputMakesAnEmptyTarget(String kind) {
    assertThat(load("\n", target(kind)).succeeded()).contains("Loaded 0 rows");
    assertThat(read(target(kind))).isEmpty();
    assertThat(varve("inspect", target(kind)).succeeded()).contains("0 rows");
  }

  @Test
  void anExistingParquetFileIsKept() {
    load("1", target("parquet")).succeeded();

    assertThat(load("2", target("parquet")).failed(1)).contains("exists");
    assertThat(read(target("parquet"))).containsExactly("{\"id\":0,\"payload\":1}");
  }

  @ParameterizedTest
  @MethodSource(TABLES)
  void aTableRemembersItsLiftedColumns(String kind) {
    Result first =
        load(
            ORDERS,
            target(kind),
            "--column=$.region:string:area",
            "--column=$.n:int",
            "--partition-by=area");
    assertThat(first.succeeded()).contains("in 2 files");
    assertThat(first.err()).contains("n is null in 1 row");
    load("{\"region\":\"west\",\"n\":3}\n{}", target(kind)).succeeded();

    assertThat(read(target(kind), "--select", "area,n", "$.n"))
        .containsExactlyInAnyOrder(
            "{\"area\":\"west\",\"n\":1,\"$.n\":1}",
            "{\"area\":\"east\",\"n\":null,\"$.n\":\"many\"}",
            "{\"area\":\"west\",\"n\":3,\"$.n\":3}",
            "{\"area\":null,\"n\":null,\"$.n\":null}");
    assertThat(load(ORDERS, target(kind), "--partition-by=n").failed(2)).contains("has: area");
  }

  @Test
  void icebergPartitionsByTransforms() {
    Object[] flags = {"--column=$.at:timestamp:at", "--partition-by", "day(at), bucket(4, id)"};
    load(ORDERS, target("iceberg"), flags).succeeded();
    load(ORDERS, target("iceberg"), flags).succeeded();

    assertThat(folder.resolve("t/data/at_day=2024-02-29")).isDirectory();
    assertThat(varve("read", target("iceberg"), "--where", "at >= '2024-03-01'", "--profile").err())
        .containsPattern("files read +2\n");
  }

  @Test
  void aPrimaryKeyKeepsTheLastRow() {
    load(ORDERS, target("paimon"), "--column=$.key:string:id", "--primary-key=id").succeeded();
    load("{\"key\":\"b\",\"n\":7}\n{\"key\":\"b\",\"n\":8}", target("paimon")).succeeded();

    assertThat(read(target("paimon"), "--select", "id", "$.n"))
        .containsExactlyInAnyOrder("{\"id\":\"a\",\"$.n\":1}", "{\"id\":\"b\",\"$.n\":8}");
    assertThat(load("{\"key\":\"c\"}\n{}", target("paimon")).failed(1))
        .contains("line 2", "id can't be null", "$.key");
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void aBadRecordIsNamedAndNothingIsLeft(String kind) throws IOException {
    Path good = file("good.jsonl", manyRecords());
    Path bad = file("bad.jsonl", "{}\n\n{\"a\":nope}\n{}\n");

    assertThat(varve("load", good, bad, target(kind), "--threads=2").failed(1))
        .contains(bad + ", line 3: ", "{\"a\":nope}", "Nothing was committed");
    assertThat(files()).containsExactly(bad, good);
    assertThat(folder.resolve("t")).doesNotExist();
  }

  @ParameterizedTest
  @MethodSource(TABLES)
  void aBadRecordLeavesATableAsItWas(String kind) throws IOException {
    load(ORDERS, target(kind), "--column=$.region:string", "--partition-by=region").succeeded();
    List<Path> before = files();

    assertThat(load(manyRecords() + "[1,]\n", target(kind)).failed(1)).contains("line 150001");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void recycledBatchesKeepEveryRecord() {
    load(manyRecords() + manyRecords(), target("parquet"), "--threads=2").succeeded();

    assertThat(read(target("parquet"), "--select", "id", "$.n"))
        .isEqualTo(
            IntStream.range(0, 300_000)
                .mapToObj(id -> "{\"id\":" + id + ",\"$.n\":" + id % 150_000 + "}")
                .toList());
  }

  /** More than two batches. */
  private static String manyRecords() {
    return IntStream.range(0, 150_000)
        .mapToObj(n -> "{\"n\":" + n + "}\n")
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void skipLoadsTheGoodAndKeepsTheRest(String kind) throws IOException {
    Path rejects = folder.resolve("bad.jsonl");
    Result result =
        load(
            "{\"a\":1}\n{\"a\":\n{\"a\":3}\nnope\n",
            target(kind),
            "--on-error=skip",
            "--rejects",
            rejects);

    assertThat(result.succeeded()).contains("Loaded 2 rows");
    assertThat(result.err()).contains("Skipped 2 records", rejects.toString());
    assertThat(read(target(kind), "--select", "id", "$.a"))
        .containsExactly("{\"id\":0,\"$.a\":1}", "{\"id\":2,\"$.a\":3}");
    assertThat(Files.readAllLines(rejects))
        .satisfiesExactly(
            line ->
                assertThat(line).contains("\"line\":2,\"reason\":\"", "\"record\":\"{\\\"a\\\":\""),
            line -> assertThat(line).contains("\"line\":4,", "\"record\":\"nope\""));
  }

  @Test
  void skippingEverythingIsAFailure() {
    assertThat(
            load(
                    "one\ntwo\n",
                    target("iceberg"),
                    "--on-error=skip",
                    "--rejects",
                    folder.resolve("r"))
                .failed(1))
        .contains("No record could be loaded");
    assertThat(folder.resolve("t")).doesNotExist();
  }

  @Test
  void duplicateKeysNeedTheirFlag() {
    String record = "{\"k\":0,\"k\":\"longer\"}";

    assertThat(load(record, target("paimon")).failed(1))
        .contains("line 1", "--duplicate-keys last");
    load(record, target("paimon"), "--duplicate-keys", "last").succeeded();
    assertThat(read(target("paimon"), "--select", "$.k")).containsExactly("{\"$.k\":\"longer\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          iceberg | --shredd=auto          | Did you mean '--shred'
          iceberg | --shred=region         | --shred:
          iceberg | --threads=0            | from 1 to
          iceberg | --threads=two          | --threads
          iceberg | --column=region        | $.PATH:TYPE:NAME
          iceberg | --column=$.a:strng:a   | strng
          iceberg | --column=$.a:int:payload | Two columns
          iceberg | --partition-by=region  | --column '$.region:TYPE:NAME'
          iceberg | --partition-by=week(id) | not a partition transform
          iceberg | --primary-key=id       | Only a Paimon table
          iceberg | --rejects=r.jsonl      | --on-error skip
          paimon  | --partition-by=day(id) | no partition transforms
          paimon  | --primary-key=key      | not a column
          parquet | --partition-by=id      | no partitions
          """)
  void aMistakeInAFlagGetsALineAndAHint(String kind, String flag, String message)
      throws IOException {
    assertThat(load(ORDERS, target(kind), flag).failed(2)).contains(message).hasLineCount(2);
    assertThat(files()).isEmpty();
  }

  @Test
  void aWrongTargetIsExplained() {
    load(ORDERS, target("iceberg")).succeeded();

    assertThat(load(ORDERS, folder.resolve("t").toString()).failed(2)).contains(target("iceberg"));
    assertThat(load(ORDERS, target("paimon")).failed(1)).contains("another format");
    assertThat(load(ORDERS, "iceberg:s3://bucket/t").failed(2)).contains("--catalog");
    assertThat(varve("load", "absent.jsonl", target("iceberg")).failed(1)).contains("no such file");
    assertThat(varve("load", target("iceberg")).failed(2)).contains("needs a file");
  }

  @Test
  void aTerminalSeesProgress() throws IOException {
    Result result = onTerminal(80, "load", file("in.jsonl", ORDERS), target("parquet"));

    assertThat(result.succeeded()).contains("Loaded 2 rows");
    assertThat(result.err()).contains("100%", "2 rows").endsWith("\r\u001b[K");
  }
}
