package io.varve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.junit.jupiter.api.Test;

/** One batch holds more Variant bytes than Arrow's 32-bit offsets reach. */
class LargeBatchTest extends ArrowTest {
  private static final int ROWS = 2100;
  private static final int TEXT_BYTES = 1 << 20;

  @Test
  void itIsWrittenWholeAndReadBackInSeveral() throws IOException {
    byte[] json = ("\"" + "x".repeat(TEXT_BYTES) + "\"").getBytes(UTF_8);
    LargeVarCharVector payload = new LargeVarCharVector("payload", allocator);
    payload.allocateNew((long) ROWS * json.length, ROWS);
    for (int row = 0; row < ROWS; row++) {
      System.arraycopy("%04d".formatted(row).getBytes(UTF_8), 0, json, 1, 4);
      payload.set(row, json);
    }
    payload.setValueCount(ROWS);
    WriteOptions options =
        WriteOptions.builder().json("payload").shredding(Shredding.none()).build();
    assertThat(write(VectorSchemaRoot.of(payload), options).rows()).isEqualTo(ROWS);

    int next = 0;
    long bytes = 0;
    try (VariantReader reader =
        VariantReader.open(file(), select(Term.column("payload")).build(), allocator)) {
      while (reader.loadNextBatch()) {
        VarBinaryVector values =
            ((StructVector) reader.getVectorSchemaRoot().getVector(0))
                .getChild("value", VarBinaryVector.class);
        for (int row = 0; row < values.getValueCount(); row++) {
          byte[] value = values.get(row);
          // A long string has a header of five bytes.
          assertThat(new String(value, 5, 4, UTF_8)).isEqualTo("%04d", next++);
          bytes += value.length - 5;
        }
      }
    }
    assertThat(bytes).isEqualTo((long) ROWS * TEXT_BYTES).isGreaterThan(Integer.MAX_VALUE);
  }
}
