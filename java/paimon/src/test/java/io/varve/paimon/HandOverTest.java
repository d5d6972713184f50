package io.varve.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.internal.scan.PreparedScan;
import io.varve.tests.support.InternalErrors;
import org.apache.paimon.fs.local.LocalFileIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Paimon's own reader goes on from the row at which native code gives up. */
class HandOverTest extends PaimonTestBase {
  @AfterEach
  void stopPanics() {
    System.clearProperty(PreparedScan.PANIC_AT_ROW);
  }

  @Test
  void aPanicIsNeverTakenForACorruptFile() throws Exception {
    TestTable table = appendTable("scan.ignore-corrupt-files=true", "read.batch-size=10");
    TestTable.write(table.varve(), TestRows.events(0, 30, 1));
    System.setProperty(PreparedScan.PANIC_AT_ROW, "15");

    assertThat(TestTable.read(table.through(LocalFileIO.create()).newReadBuilder()))
        .isEqualTo(expected(table, TestRows.events(0, 30, 1)));
    assertThat(InternalErrors.take()).contains(table.parquetFiles().get(0).toString());

    assertThatThrownBy(table::varveRows)
        .hasMessageContainingAll("varve.strict", InternalErrors.WORDS);
    assertThat(InternalErrors.take()).isNotNull();
  }
}
