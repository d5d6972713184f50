package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.varve.VariantReader;
import java.nio.file.Path;
import java.util.List;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each call to the table's storage fails in turn, until a run gets through without a failure. */
class FaultTest extends PaimonTestBase {
  // Paimon's asynchronous stream takes ten seconds to notice each failure.
  private static final String SYNC = "async-file-write=false";

  private void failEachCall(TestTable table, ThrowingConsumer<FileStoreTable, Exception> action)
      throws Exception {
    List<Path> files = table.files();
    for (int call = 0; ; call++) {
      FaultyFileIO io = new FaultyFileIO(call);
      Throwable thrown = catchThrowable(() -> action.accept(table.through(io)));
      assertThat(io.faults.openStreams()).as("open streams after call %s", call).isZero();
      if (!io.faults.hasFailed()) {
        assertThat(thrown).isNull();
        assertThat(call).isGreaterThan(3);
        System.out.println("Faults injected into Paimon's storage: " + call);
        return;
      }
      assertThat(thrown).as("call %s", call).isSameAs(io.faults.fault);
      assertThat(table.files()).isEqualTo(files);
    }
  }

  @Test
  void aFailedAppendLeavesNothing() throws Exception {
    TestTable table =
        new TestTable(folder, TestTable.events().partitionKeys("day"), TestTable.INFER, SYNC);
    failEachCall(table, failing -> load(failing, JSON, 0, 100, 1));

    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 100, 1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"changelog-producer=input", "full-compaction.delta-commits=1"})
  void aFailedUpdateLeavesNothing(String option) throws Exception {
    TestTable table =
        keyTable(option, SYNC, TestTable.INFER, "num-sorted-run.compaction-trigger=2");
    load(table.varve(), JSON, 0, 100, 1);
    failEachCall(table, failing -> load(failing, JSON, 0, 100, 2));

    assertThat(table.stockRows()).isEqualTo(expected(table, TestRows.events(0, 100, 2)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"write-only=true", "deletion-vectors.enabled=true", "merge-engine=partial-update"})
  void aFailedReadLeavesNothingOpen(String option) throws Exception {
    TestTable table = keyTable(option, TestTable.INFER);
    load(table.varve(), JSON, 0, 1000, 1);
    load(table.varve(), JSON, 50, 60, 2);

    failEachCall(
        table,
        failing -> {
          int rows = 0;
          try (VariantReader reader = PaimonReader.open(failing, ALL, allocator)) {
            while (reader.loadNextBatch()) {
              rows += reader.getVectorSchemaRoot().getRowCount();
            }
          }
          assertThat(rows).isEqualTo(1000);
        });
  }
}
