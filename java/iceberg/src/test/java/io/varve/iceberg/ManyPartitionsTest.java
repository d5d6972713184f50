package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Varve;
import io.varve.WriteOptions;
import io.varve.iceberg.internal.format.ArrowRecords;
import io.varve.internal.batch.NativeMemory;
import io.varve.internal.batch.RowBuffer;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A thousand files are open at once, and get their rows in turn. */
class ManyPartitionsTest {
  private static final int PARTITIONS = 1000;
  private static final long BUDGET = 32 << 20;

  /** An open writer's fixed state and footers, which the budget doesn't cover. */
  private static final long WRITER_BYTES = 64 << 10;

  private static final List<Record> ROUND = Tables.events(0, 20 * PARTITIONS);
  private static final int ROUNDS = 12;

  private final Table table =
      Tables.create(
          EVENTS,
          PartitionSpec.builderFor(EVENTS).bucket("id", PARTITIONS).build(),
          Tables.SHREDDED);
  private long nativeBefore;

  @BeforeEach
  void setBudget() {
    Varve.setMemoryBudget(BUDGET);
    NativeMemory.resetPeak();
    nativeBefore = Varve.nativeMemoryBytes();
  }

  @AfterEach
  void restoreBudget() {
    Varve.setMemoryBudget(1 << 30);
  }

  @Test
  void theArrowWriterStaysWithinTheBudget() throws IOException {
    try (IcebergWriter writer = IcebergWriter.open(table, WriteOptions.defaults())) {
      for (int round = 0; round < ROUNDS; round++) {
        ArrowRecords.write(writer, EVENTS, ROUND);
      }
      assertCompleteAndBounded(writer.finish());
    }
  }

  @Test
  void theRowWriterStaysWithinTheBudget() throws IOException {
    long[] arrowPeak = {0};
    Iterable<Record> rows =
        () ->
            Collections.nCopies(ROUNDS, ROUND).stream()
                .flatMap(
                    round -> {
                      arrowPeak[0] =
                          Math.max(arrowPeak[0], RowBuffer.ALLOCATOR.getAllocatedMemory());
                      return round.stream();
                    })
                .iterator();

    assertCompleteAndBounded(
        Engine.VARVE.run(() -> Tables.write(table, EVENTS, FileFormat.PARQUET, rows)));
    assertThat(arrowPeak[0]).isLessThan(96 << 20);
  }

  private void assertCompleteAndBounded(List<DataFile> files) {
    assertThat(files).hasSize(PARTITIONS);
    assertThat(files.stream().mapToLong(DataFile::recordCount).sum())
        .isEqualTo((long) ROUNDS * ROUND.size());
    assertThat(NativeMemory.usage().peak() - nativeBefore)
        .isLessThan(BUDGET + PARTITIONS * WRITER_BYTES);
  }
}
