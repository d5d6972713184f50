package io.varve.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.Variants;
import io.varve.VarveException;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType.Plain;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowDigestTest {
  private static final List<Column> VARIANT = List.of(Column.of("v", null, Plain.VARIANT, true));

  private static RowDigest ofJson(String... texts) {
    RowDigest digest = new RowDigest(VARIANT);
    try (VarCharVector json = new VarCharVector("v", RowBuffer.ALLOCATOR)) {
      for (int row = 0; row < texts.length; row++) {
        if (texts[row] != null) {
          json.setSafe(row, texts[row].getBytes(UTF_8));
        }
      }
      json.setValueCount(texts.length);
      try (StructVector variants = Variants.parseJson(json)) {
        digest.add(VectorSchemaRoot.of(variants));
      }
    }
    return digest;
  }

  private static RowDigest ofBytes(String hex) {
    RowDigest digest = new RowDigest(VARIANT);
    try (StructVector variant =
        (StructVector) Variants.field("v").createVector(RowBuffer.ALLOCATOR)) {
      variant.setIndexDefined(0);
      ((VarBinaryVector) variant.getChild("value")).setSafe(0, HexFormat.of().parseHex(hex));
      ((VarBinaryVector) variant.getChild("metadata")).setSafe(0, new byte[] {1, 0, 0});
      variant.setValueCount(1);
      digest.add(VectorSchemaRoot.of(variant));
    }
    return digest;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7                 | 7.0
          7.0               | 7e0
          7.5               | 0.75
          "7"               | 7
          "abcdefghi"       | "abcdefghj"
          true              | false
          null              |
          []                | {}
          [1,2]             | [2,1]
          [[1],2]           | [[1,2]]
          {"a":null}        | {}
          {"a":1,"b":2}     | {"a":2,"b":1}
          {"a":1}           | {"A":1}
          {"a":{"b":1}}     | {"b":{"a":1}}
          """)
  void itTellsValuesAndTypesApart(String one, String other) {
    assertThat(ofJson(one).difference(ofJson(other), true)).contains("they have other values in v");
  }

  @ParameterizedTest
  @CsvSource({
    "0cf9, 18f9ffffffffffffff",
    "200119000000, 2403c409000000000000",
    "200119000000, 28140000a877716b728d0d00000000000000",
    "0561, 400100000061",
    "030100020c01, 1701000000000002000c01"
  })
  void itIgnoresWidthsAndTrailingZeros(String one, String other) {
    assertThat(ofBytes(one).difference(ofBytes(other), true)).isEmpty();
  }

  @Test
  void itIgnoresTheOrderOfKeysAndTheDictionary() {
    assertThat(
            ofJson("{\"a\":1,\"b\":{\"c\":2,\"a\":3}}")
                .difference(ofJson("{\"b\":{\"a\":3,\"c\":2},\"a\":1}"), true))
        .isEmpty();
  }

  @Test
  void itCountsRowsAndKnowsTheirOrder() {
    assertThat(ofJson("1", "2").difference(ofJson("1"), false))
        .contains("they have 1 rows instead of 2");
    assertThat(ofJson("1", "1").difference(ofJson("2", "2"), false)).isPresent();
    assertThat(ofJson("1", "2").difference(ofJson("2", "1"), false)).isEmpty();
    assertThat(ofJson("1", "2").difference(ofJson("2", "1"), true))
        .contains("their rows are in another order");
  }

  @Test
  void damagedBytesAreAnErrorThatNamesTheColumn() {
    assertThatThrownBy(() -> ofBytes("17ffffff7f00"))
        .isInstanceOf(VarveException.class)
        .hasMessage("The column v has a damaged Variant");
  }
}
