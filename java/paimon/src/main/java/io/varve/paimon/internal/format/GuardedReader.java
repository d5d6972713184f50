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
  private final HandOver<FileRecordReader<InternalRow>> readers;
  private long firstPosition;

  GuardedReader(
      IOExceptionSupplier<NativeFormatReader> own,
      IOExceptionSupplier<FileRecordReader<InternalRow>> stock,
      Options options)
      throws IOException {
    readers =
        new HandOver<>(
            own::get,
            (failed, failure) -> ((NativeFormatReader) failed).nextPosition(),
            position -> {
              firstPosition = position;
              return stock.get();
            },
            failure -> announce(failure, options),
            HandOver.ErrorOf.VARVE);
  }

  @Override
  public FileRecordIterator<InternalRow> readBatch() throws IOException {
    FileRecordIterator<InternalRow> rows = readers.read(FileRecordReader::readBatch);
    return rows == null || firstPosition == 0
        ? rows
        : rows.filter(row -> rows.returnedPosition() >= firstPosition);
  }

  private static void announce(VarveException failure, Options options) {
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
  }

  @Override
  public void close() throws IOException {
    readers.close();
  }
}
