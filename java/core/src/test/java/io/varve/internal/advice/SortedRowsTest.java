package io.varve.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Term;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType.Plain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedRowsTest {
  private static final int BATCH_ROWS = 3000;

  /** In the order of their bytes, which is not that of Java's strings. */
  private static final List<String> KEYS = Arrays.asList(null, "", "a", "\uE000", "😀");

  @ParameterizedTest
  @ValueSource(longs = {500_000, Long.MAX_VALUE})
  void equalKeysKeepTheirOrderInMemoryAndThroughRunsOnDisk(long runBytes) throws IOException {
    int[] ranks = new Random(1).ints(7 * BATCH_ROWS, 0, KEYS.size()).toArray();
    List<Integer> ids = new ArrayList<>();
    long memory = RowBuffer.ALLOCATOR.getAllocatedMemory();
    try (SortedRows sorted =
        new SortedRows(
            List.of(Column.of("id", 1, Plain.INT, true), Column.of("key", 2, Plain.STRING, true)),
            List.of(new SortBy(Term.column("key"), /* descending= */ true).key()),
            batch ->
                IntStream.range(0, batch.getRowCount())
                    .forEach(row -> ids.add(((IntVector) batch.getVector(0)).get(row))),
            runBytes)) {
      for (int first = 0; first < ranks.length; first += BATCH_ROWS) {
        try (IntVector id = new IntVector("id", RowBuffer.ALLOCATOR);
            VarCharVector key = new VarCharVector("key", RowBuffer.ALLOCATOR)) {
          for (int row = 0; row < BATCH_ROWS; row++) {
            id.setSafe(row, first + row);
            if (ranks[first + row] > 0) {
              key.setSafe(row, KEYS.get(ranks[first + row]).getBytes(UTF_8));
            }
          }
          id.setValueCount(BATCH_ROWS);
          key.setValueCount(BATCH_ROWS);
          sorted.add(VectorSchemaRoot.of(id, key));
        }
      }
      sorted.finish();
    }
    assertThat(ids)
        .isEqualTo(
            IntStream.range(0, ranks.length)
                .boxed()
                .sorted(Comparator.comparingInt(id -> -ranks[id]))
                .toList());
    assertThat(RowBuffer.ALLOCATOR.getAllocatedMemory()).isLessThanOrEqualTo(memory);
  }
}
