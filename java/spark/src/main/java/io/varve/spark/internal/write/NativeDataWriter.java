package io.varve.spark.internal.write;

import io.varve.spark.internal.spi.TableWrite;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** Writes one task's rows to a table's data files, in place of the format's own writer. */
final class NativeDataWriter implements DataWriter<InternalRow> {
  private final TableWrite.TaskFiles files;
  private final RowBatcher batcher;
  private boolean committed;

  NativeDataWriter(TableWrite.TaskFiles files, WriteInput input) {
    this.files = files;
    this.batcher = new RowBatcher(files, input);
  }

  @Override
  public void write(InternalRow row) throws IOException {
    write(null, row);
  }

  @Override
  public void write(InternalRow metadata, InternalRow row) throws IOException {
    batcher.add(files.withMetadata(metadata, row));
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    batcher.flush();
    WriterCommitMessage message = files.commit();
    committed = true;
    WriteMetrics.report(batcher.rows(), files.copied(), files.writtenFiles());
    return message;
  }

  @Override
  public void abort() throws IOException {
    files.abort();
  }

  @Override
  public void close() throws IOException {
    try (batcher) {
      if (!committed) {
        files.abort();
      }
    }
  }
}
