package io.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class InspectTest extends CommandTest {
  private static final String RECORDS =
      """
      {"amount":1,"user":{"name":"a"}}
      {"amount":2,"user":{"name":"b"}}
      {"amount":"many","user":{"name":"c"}}
      {"note":"d"}
      """;

  @ParameterizedTest
  @MethodSource(KINDS)
  void showsEachPathAndWhatElseToShred(String kind) {
    load(RECORDS, target(kind), "--shred", "amount bigint").succeeded();

    assertThat(varve("inspect", target(kind)).succeeded())
        .contains("4 rows stored in 1 file", "$.amount: 33.3% of its values")
        .containsPattern("\\$\\.amount +bigint +\\d+ B +50.0% +25.0% +25.0% +all")
        .containsPattern("\\$\\.user\\.name +string +75.0%\n\\$\\.note +string +25.0%")
        .containsPattern("pin +\\$\\.user\\.name +string +in 75.0% of rows");
  }

  @ParameterizedTest
  @MethodSource(TABLES)
  void tellsHowFilesDiffer(String kind) {
    load(RECORDS, target(kind), "--shred", "amount bigint, note string").succeeded();
    load(RECORDS, target(kind), "--shred", "amount string").succeeded();
    load(RECORDS, target(kind), "--shred", "none").succeeded();

    assertThat(varve("inspect", target(kind)).succeeded())
        .contains(
            "Nothing is shredded in 1 file", "$.note: string in 1 file, not shredded in 2 files")
        .containsPattern("\\$\\.amount: .*bigint in 1 file")
        .containsPattern("\\$\\.amount: .*string in 1 file");
  }

  @Test
  void aPathInManyRowsComesBeforeOneInManyElements() {
    String many = "{\"model\":\"m\",\"list\":[" + "{\"a\":1},".repeat(99) + "{}]}\n";
    load(many + "{\"model\":\"m\"}\n".repeat(9), target("parquet"), "--shred", "none").succeeded();
    assertThat(varve("inspect", target("parquet")).succeeded())
        .containsPattern("\\$\\.model +string +100.*\n\\$\\.list\\[\\*]\\.a +bigint +10.0%")
        .contains("--shred '$.list[*].a bigint, $.model string, *'");
  }

  @Test
  void theSampleSeesAFieldThatComesLate() {
    load(
            "{\"a\":1}\n".repeat(30_000) + "{\"a\":1,\"late\":true}\n".repeat(30_000),
            target("parquet"),
            "--shred",
            "a int")
        .succeeded();

    assertThat(varve("inspect", target("parquet")).succeeded())
        .containsPattern("\\$\\.late +boolean +50.0%");
  }
}
