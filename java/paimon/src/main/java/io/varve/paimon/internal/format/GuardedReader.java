package io.varve.paimon.internal.format;

import io.varve.VarveException;
import io.varve.internal.host.CorruptFileException;
import io.varve.internal.host.HandOver;
import java.io.IOError;
import java.io.IOException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.FileRecordIterator;
import org.apache.paimon.reader.FileRecordReader;
import org.apache.paimon.utils.IOExceptionSupplier;

/**
 * Reads a file natively, and with Paimon's own reader from the row at which native code gives up.
 */
final class GuardedReader implements FileRecordReader<InternalRow> {
  private final IOExceptionSupplier<FileRecordReader<InternalRow>> stock;
  private final Options options;
  private FileRecordReader<InternalRow> current;
  private long firstPosition;

  GuardedReader(
      IOExceptionSupplier<NativeFormatReader> own,
      IOExceptionSupplier<FileRecordReader<InternalRow>> stock,
      Options options)
      throws IOException {
    this.stock = stock;
    this.options = options;
    try {
      current = own.get();
    } catch (VarveException e) {
      handOver(e);
    }
  }

  @Override
  public FileRecordIterator<InternalRow> readBatch() throws IOException {
    if (current instanceof NativeFormatReader own) {
      try {
        return own.readBatch();
      } catch (VarveException e) {
        firstPosition = own.nextPosition();
        own.close();
        handOver(e);
      }
    }
    FileRecordIterator<InternalRow> rows = current.readBatch();
    return rows == null || firstPosition == 0
        ? rows
        : rows.filter(row -> rows.returnedPosition() >= firstPosition);
  }

  private void handOver(VarveException failure) throws IOException {
    try {
      HandOver.announce(failure, options.toMap());
    } catch (VarveException refusal) {
      if (!(refusal instanceof CorruptFileException)
          && new CoreOptions(options).scanIgnoreCorruptFile()) {
        // With this option Paimon would skip the file on any exception, although it is not corrupt.
        // An Error gets through.
        throw new IOError(refusal);
      }
      throw refusal;
    }
    try {
      current = stock.get();
    } catch (IOException | RuntimeException e) {
      // The native failure is preferred to stock's, since it names the file and the place.
      failure.addSuppressed(e);
      throw failure;
    }
  }

  @Override
  public void close() throws IOException {
    current.close();
  }
}
