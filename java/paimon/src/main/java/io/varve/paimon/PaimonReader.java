package io.varve.paimon;

import io.varve.Api;
import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.internal.scan.TaskReader;
import io.varve.paimon.internal.hook.FormatHook;
import io.varve.paimon.internal.read.SplitTasks;
import io.varve.paimon.internal.read.TablePlan;
import io.varve.paimon.internal.types.RequestColumns;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.paimon.table.Table;

/**
 * Reads a Paimon table as Arrow batches, with the columns and rows that a {@link ReadRequest} asks
 * for.
 */
@Api
public final class PaimonReader {
  private PaimonReader() {}

  /**
   * Reads the table's latest snapshot, or the one that its {@code scan.} options name. TestRows
   * come in no fixed order.
   */
  public static VariantReader open(Table table, ReadRequest request, BufferAllocator allocator)
      throws IOException {
    ReadRequest spec = RequestColumns.byName(request, table.rowType());
    // Some splits are read by Paimon's own reader.
    FormatHook.install();
    TablePlan plan = TablePlan.of(table, spec);
    SplitTasks tasks = new SplitTasks(table);
    TaskReader reader =
        TaskReader.open(
            tasks.columns(), plan.splits().stream().map(tasks::lazily).toList(), spec, allocator);
    reader.addSkippedFiles(plan.skippedFiles());
    return reader;
  }
}
