package io.varve.iceberg;

import static io.varve.iceberg.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.scan.PreparedScan;
import io.varve.tests.support.InternalErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Stock's reader goes on from the row at which native code gives up. */
class HandOverTest {
  @AfterEach
  void stopPanics() {
    System.clearProperty(PreparedScan.PANIC_AT_ROW);
  }

  @Test
  void aPanicInTheMiddleOfASplitLosesAndRepeatsNoRow() throws IOException {
    VarveIceberg.install();
    Table table =
        Tables.create(EVENTS, Map.of(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "1000"));
    DataFile file = Engine.STOCK.run(() -> Tables.append(table, Tables.events(0, 1000))).get(0);
    assertThat(file.splitOffsets()).hasSizeGreaterThan(3);

    for (long start : List.of(0L, file.splitOffsets().get(1))) {
      List<String> expected = Engine.STOCK.run(() -> rows(table, file, start));
      System.setProperty(PreparedScan.PANIC_AT_ROW, "950");
      assertThat(rows(table, file, start)).isEqualTo(expected);
      assertThat(InternalErrors.take()).contains(file.location());
    }
  }

  private static List<String> rows(Table table, DataFile file, long start) throws IOException {
    List<Record> records = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        FormatModelRegistry.<Record, Object>readBuilder(
                FileFormat.PARQUET, Record.class, table.io().newInputFile(file))
            .project(EVENTS)
            .split(start, file.fileSizeInBytes() - start)
            .build()) {
      rows.forEach(records::add);
    }
    return Values.sorted(records);
  }
}
