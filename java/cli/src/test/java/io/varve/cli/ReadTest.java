package io.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReadTest extends CommandTest {
  private static final String RECORDS =
      """
      {"amount":100,"region":"west","items":[{"qty":2}],"day":"2024-02-29","ok":true}
      {"amount":"unknown","region":"it's","big":9007199254740993}
      {"amount":99.5,"region":"east","big":9007199254740992,"ok":false}
      {"amount":null,"region":"订单"}
      """;

  private String orders;

  @BeforeEach
  void loadOrders() {
    orders = target("parquet", "orders");
    load(RECORDS, orders).succeeded();
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void keysAreTheSelectionsAsTyped(String kind) {
    load(RECORDS, target(kind)).succeeded();

    assertThat(
            read(
                target(kind),
                "--select",
                "$.amount:bigint",
                "$.items[0].qty::decimal(5,2)",
                "--select",
                "id,payload:$.day:date",
                "--limit",
                2))
        .containsExactly(
            "{\"$.amount:bigint\":100,\"$.items[0].qty::decimal(5,2)\":2,\"id\":0,\"payload:$.day:date\":\"2024-02-29\"}",
            "{\"$.amount:bigint\":null,\"$.items[0].qty::decimal(5,2)\":null,\"id\":1,\"payload:$.day:date\":null}");
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void aStarSelectsAListAndTestsAnyElement(String kind) {
    load("{\"m\":[{\"n\":1},{},{\"n\":7}]}\n{\"m\":[{\"n\":2}]}\n{}", target(kind)).succeeded();

    assertThat(read(target(kind), "--select", "$.m[*].n:int", "$.m[*]", "--where", "$.m[*].n > 5"))
        .containsExactly("{\"$.m[*].n:int\":[1,null,7],\"$.m[*]\":[{\"n\":1},{},{\"n\":7}]}");
  }

  @Test
  void asNamesAnItemAndAConditionStillMeansTheColumn() {
    assertThat(
            read(
                orders,
                "--select",
                "$.region AS id",
                "$.amount:int as a, id AS `row, as typed`",
                "$['x AS y'] AS \"the rest\"",
                "--where",
                "id = 0"))
        .containsExactly("{\"id\":\"west\",\"a\":100,\"row, as typed\":0,\"the rest\":null}");
  }

  @Test
  void usualKeysNeedNoQuotes() {
    load("{\"@t\":{\"content-type\":{\"$ref\":{\"größe_1\":{\"订单\":7}}}}}", target("parquet"))
        .succeeded();

    assertThat(read(target("parquet"), "--select", "$.@t.content-type.$ref.größe_1.订单 AS n"))
        .containsExactly("{\"n\":7}");
  }

  @Test
  void theTargetCanFollowTheSelections() {
    assertThat(varve("read", "--select", "id", orders, "--limit=1").succeeded())
        .isEqualTo("{\"id\":0}\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          $.amount:bigint >= 100                          | 0
          $.amount:bigint=99                              | 2
          $.amount > 99                                   | 02
          $.amount <> 100                                 | 2
          $.amount:double between -1e3 and 99.5           | 2
          $.amount IS NULL                                | 3
          $.amount:int is not null                        | 02
          $.big = 9007199254740993                        | 1
          $.region = 'it''s' OR $.region == "订单"         | 13
          $.region NOT IN ('west', 'east')                | 13
          $['region'] LIKE 'w%'                           | 0
          $.items[*].qty > 1                              | 0
          $.items[*].qty NOT IN (2) OR id = 3             | 3
          $.ok = false                                    | 2
          $.day:date < '2024-03-01'                       | 0
          id = 3 OR id < 2 AND NOT ($.ok != true)         | 03
          (id=3 OR id<2) AND $.region:string NOT LIKE 'w%' | 13
          """)
  void where(String condition, String ids) {
    assertThat(
            String.join("", read(orders, "--select", "id", "--where", condition))
                .replaceAll("\\D", ""))
        .isEqualTo(ids);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          --select=region             | as in '$.region'
          --select=$.a:strng          | strng
          --select=$.a[:int           | $.a[
          --select=id:int             | neither a column nor a path
          --where=$.region = west     | a string in quotes at: west
          --where=$.region = 'west    | closing quote
          --where=$.amount >          | at its end
          --where=id = 1 id = 2       | AND or OR
          --where=(id = 1             | needs )
          --where=$.a LIKE 'a!' ESCAPE '!' | escapes nothing
          --where=$.a LIKE 'a' ESCAPE '!!' | one character
          --where=$.a = NULL          | IS NULL
          --where=$.amount+1 > 100    | not a plain key
          --where=$.amount%2 = 0      | not a plain key
          --where=$.items->'qty'      | not a plain key
          --where=$.ok&&$.ok = true   | not a plain key
          --select=$.region r         | $['region r']
          --select=$.region AS        | not a plain key
          --select=$.region AS a b    | not a plain key
          --select=$.region $.amount  | not a plain key
          --select=$.region;          | not a plain key
          --select=$.amount=100       | not a plain key
          --select=$.'region'         | not a plain key
          --select=$.“region”         | not a plain key
          --select=$.items.*.qty      | not a plain key
          --select=$.items(0).qty     | not a plain key
          --select=$.items[0].qty int | $.items[0]['qty int']
          --select=$.a AS x,$.b AS x  | two items named 'x'
          --limit=-1                  | 0 or more
          """)
  void aMistakeGetsALineAndAHint(String flag, String message) {
    assertThat(varve("read", orders, flag).failed(2)).contains(message).hasLineCount(2);
  }

  @Test
  void strictNamesThePathTheValueAndTheType() {
    assertThat(varve("read", orders, "--select", "$.amount:bigint", "--strict").failed(1))
        .contains("$.amount", "unknown", "bigint");
  }

  @Test
  void theProfileGoesToStandardError() {
    Result result = varve("read", orders, "--select", "$.region:string", "--profile");

    assertThat(result.succeeded()).hasLineCount(4);
    assertThat(result.err())
        .containsPattern("rows from leaf +4\n")
        .containsPattern("rows rebuilt +0\n")
        .containsOnlyOnce("time rebuilding")
        .contains("time waiting for storage");
  }

  @Test
  void aTerminalGetsATableThatFits() {
    assertThat(
            onTerminal(50, "read", orders, "--select", "id", "$.region:string", "$.ok", "$")
                .succeeded())
        .isEqualTo(
            """
            id  $.region:string  $.ok   $
            ──  ───────────────  ─────  ──────────────────────
             0  west             true   {"amount":100,"day":"…
             1  it's             NULL   {"amount":"unknown","…
             2  east             false  {"amount":99.5,"big":…
             3  订单             NULL   {"amount":null,"regio…
            4 rows
            """);
  }

  @Test
  void aTableSaysWhenThereAreMoreRows() {
    load("1\n".repeat(100), target("parquet")).succeeded();

    assertThat(onTerminal(80, "read", target("parquet")).succeeded())
        .hasLineCount(43)
        .contains("The first 40 rows");
    assertThat(onTerminal(80, "read", target("parquet"), "--limit=99").succeeded())
        .endsWith("99 rows\n");
    assertThat(onTerminal(80, "read", target("parquet"), "--json").succeeded()).hasLineCount(100);
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void oddKeysAreShreddedSelectedAndPrinted(String kind) {
    String record = "{\"A\":1,\"a\":2,\"a b\":3,\"a.b\":4,\"it's\":5,\"q\\\"\":6,\"x:y,z\":7}";

    assertThat(load(record, target(kind)).succeeded())
        .contains("$.A, ", "$['a b'], $['a.b'], $['it''s'], $['q\"'], $['x:y,z']");
    assertThat(read(target(kind), "--select", "payload"))
        .containsExactly("{\"payload\":" + record + "}");
    assertThat(
            read(
                target(kind),
                "--select",
                "$.A:int",
                "$.a:int",
                "$['a b']",
                "$['a.b']:int",
                "$[\"it's\"]",
                "$['q\"']",
                "$['x:y,z']:int",
                "--where",
                "$['a b'] = 3"))
        .containsExactly(
            """
            {"$.A:int":1,"$.a:int":2,"$['a b']":3,"$['a.b']:int":4,"$[\\"it's\\"]":5,\
            "$['q\\"']":6,"$['x:y,z']:int":7}\
            """);
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void keysThatDifferOnlyInCaseCanBothBeShredded(String kind) {
    assertThat(load("{\"A\":1,\"a\":2}", target(kind), "--shred", "A int, a int").succeeded())
        .contains("$.A, $.a");
    assertThat(read(target(kind), "--select", "$.a:int", "$.A:int", "$"))
        .containsExactly("{\"$.a:int\":2,\"$.A:int\":1,\"$\":{\"A\":1,\"a\":2}}");
  }

  @Test
  void controlCharactersNeverReachATerminal() throws IOException {
    String record =
        "{\"k\\u001b[2J\":\"\\u001b[31m\\u009b\\u007f\\r\\u202e\",\"s\":\"\\u0007\\u009b\"}";
    String target = target("parquet");
    String shown =
        onTerminal(200, "load", file("in", record), target).succeeded()
            + onTerminal(200, "read", target, "--select", "payload", "$.s:string").succeeded()
            + onTerminal(200, "read", target, "--json").succeeded()
            + onTerminal(200, "inspect", target).succeeded()
            + varve("read", target, "--select", "$.s:int", "--strict").failed(1)
            + load("\u001b[2J\u009b", target("paimon")).failed(1);

    assertThat(shown).contains("\\u009b").doesNotContainPattern("[\\p{Cc}\\u202e&&[^\\n]]");
  }

  @Test
  void aFolderOfParquetFilesIsOneTarget() throws IOException {
    load("{\"a\":1}", target("parquet", "parts.parquet/0")).succeeded();
    load("{\"a\":\"2\"}", target("parquet", "parts.parquet/1"), "--shred=none").succeeded();
    Files.createFile(folder.resolve("parts.parquet/_SUCCESS"));

    assertThat(read(target("parquet", "parts"), "--select", "$.a:int"))
        .containsExactly("{\"$.a:int\":1}", "{\"$.a:int\":2}");
  }

  @ParameterizedTest
  @MethodSource(KINDS)
  void aMissingTargetIsNamed(String kind) {
    assertThat(varve("read", target(kind)).failed(1)).contains(target(kind) + " doesn't exist");
  }

  @Test
  void aDamagedFileIsNamed() throws IOException {
    assertThat(varve("read", file("bad.parquet", "PAR1 not really PAR1")).failed(1))
        .contains("bad.parquet");
  }
}
