package io.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CopyTest extends CommandTest {
  private static final String RECORDS =
      """
      {"key":"a","text":"{\\"n\\":1}"}
      {"key":"b","text":"{\\"n\\":"}
      """;

  @ParameterizedTest
  @MethodSource(KINDS)
  void shredsAnewInEveryFormat(String from) {
    load(RECORDS, target(from), "--shred=none").succeeded();

    kinds()
        .forEach(
            to -> {
              assertThat(
                      varve("copy", target(from), target(to, to), "--shred=key string").succeeded())
                  .contains("Copied 2 rows", "1 path shredded: $.key");
              assertThat(read(target(to, to))).isEqualTo(read(target(from)));
            });
  }

  @Test
  void aCopyInTheSameFormatKeepsPartitionsAndKey() {
    load(
            RECORDS,
            target("paimon"),
            "--column=$.key:string",
            "--partition-by=key",
            "--primary-key=key,id")
        .succeeded();
    varve("copy", target("paimon"), target("paimon", "copy")).succeeded();
    varve("copy", target("paimon"), target("paimon", "copy")).succeeded();

    assertThat(varve("inspect", target("paimon", "copy")).succeeded())
        .contains("partitioned by key.", "primary key is key, id.");
    assertThat(read(target("paimon", "copy"))).hasSameElementsAs(read(target("paimon"))).hasSize(2);
  }

  @Test
  void parseMakesASecondVariantColumn() {
    load(RECORDS.lines().findFirst().orElseThrow(), target("iceberg"), "--column=$.text:string")
        .succeeded();
    varve("copy", target("iceberg"), target("paimon", "copy"), "--parse=text").succeeded();

    assertThat(read(target("paimon", "copy"), "--select", "text:$.n:int", "$.key"))
        .containsExactly("{\"text:$.n:int\":1,\"$.key\":\"a\"}");
  }

  @Test
  void aNewPaimonTableKeepsTheShreddingOfEachVariantColumn() throws IOException {
    load(RECORDS.lines().findFirst().orElseThrow(), target("parquet"), "--column=$.text:string")
        .succeeded();
    varve("copy", target("parquet"), target("paimon"), "--parse=text", "--shred=n int").succeeded();

    assertThat(Files.readAllLines(folder.resolve("t/schema/schema-0")))
        .filteredOn(line -> line.contains("variant.shreddingSchema"))
        .singleElement()
        .asString()
        .contains("payload", "text");
  }

  @Test
  void textThatIsNotJsonIsNamedAndNothingIsCommitted() {
    load(RECORDS, target("parquet"), "--column=$.text:string").succeeded();

    assertThat(varve("copy", target("parquet"), target("iceberg"), "--parse=text").failed(1))
        .contains("row 2: ");
    assertThat(folder.resolve("t")).doesNotExist();
    assertThat(varve("copy", target("parquet"), target("iceberg"), "--parse=id").failed(2))
        .contains("not a column of strings");
  }

  @ParameterizedTest
  @MethodSource(TABLES)
  void aTableIsNotCopiedOntoItself(String kind) {
    load(RECORDS, target(kind)).succeeded();

    assertThat(varve("copy", target(kind), target(kind) + "/").failed(2)).contains("the same");
  }
}
