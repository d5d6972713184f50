package io.varve.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordScannerTest {
  private static final String GOOD = "{\"a\":[1,{\"b\":\"}\\\\\"}],\"c\":\"\\\"{\"}";

  @Test
  void arraysAndScalarsOnLinesAreRecords() throws IOException {
    assertThat(scan("[1,2]\n[3]\n\"a b\"\n\n null \n"))
        .containsExactly("1:[1,2]", "2:[3]", "3:\"a b\"", "5:null");
  }

  @Test
  void theElementsOfALoneArrayAreRecords() throws IOException {
    assertThat(scan("[1, \"a,]\",\n[2,\n3],\nnull]\n"))
        .containsExactly("1:1", "1:\"a,]\"", "2:[2,\n3]", "4:null");
    assertThat(scan(" [ ] ")).isEmpty();
  }

  @Test
  void strayTextSpoilsItsWholeRecord() throws IOException {
    assertThat(scan("[INFO] started\n{\"a\":1},\"b\":2}\n{}"))
        .containsExactly("1:[INFO] started", "2:{\"a\":1},\"b\":2}", "3:{}");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100})
  void aLineCutAnywhereSwallowsNoOther(int linesBefore) throws IOException {
    for (int length = 1; length < GOOD.length(); length++) {
      String cut = GOOD.substring(0, length);
      for (int linesAfter = 1; linesAfter < 4; linesAfter++) {
        List<String> lines = new ArrayList<>();
        for (int line = 0; line <= linesBefore + linesAfter; line++) {
          lines.add(line == linesBefore ? cut : GOOD);
        }
        assertThat(scan(String.join("\n", lines)))
            .map(record -> record.substring(record.indexOf(':') + 1))
            .isEqualTo(lines);
      }
    }
  }

  @Test
  void aBrokenIndentedRecordIsOneRecord() throws IOException {
    assertThat(scan("{\n  \"a\": \"open,\n  \"b\": {\n  }\n}\n{\n  \"a\": 2\n}\n"))
        .containsExactly("1:{\n  \"a\": \"open,\n  \"b\": {\n  }\n}", "6:{\n  \"a\": 2\n}");
  }

  @Test
  void indentedRecordsCanFollowManyLines() throws IOException {
    assertThat(scan("{}\n".repeat(100) + "{\n \"a\": {}\n}\n{}"))
        .endsWith("101:{\n \"a\": {}\n}", "104:{}");
  }

  @Test
  void recordsOfAnyLengthCrossBlocks() throws IOException {
    Random random = new Random(1);
    StringBuilder text = new StringBuilder();
    List<String> expected = new ArrayList<>();
    for (int line = 1; line <= 300; line++) {
      String record = "{\"a\":\"" + "x".repeat(random.nextInt(1 << random.nextInt(21))) + "\"}";
      text.append(record).append(random.nextBoolean() ? "\n" : "\r\n");
      expected.add(line + ":" + record);
    }

    assertThat(scan(text.toString()).equals(expected)).isTrue();
  }

  /** Each record after its line. The stream gives uneven pieces, as a pipe does. */
  private static List<String> scan(String text) throws IOException {
    Random random = new Random(text.length());
    InputStream pipe =
        new ByteArrayInputStream(text.getBytes(UTF_8)) {
          @Override
          public synchronized int read(byte[] into, int offset, int length) {
            return super.read(into, offset, 1 + random.nextInt(Math.min(length, count / 8 + 1)));
          }
        };
    List<String> records = new ArrayList<>();
    RecordScanner scanner = new RecordScanner(pipe, false);
    while (scanner.next()) {
      records.add(scanner.line() + ":" + scanner.text());
    }
    return records;
  }
}
