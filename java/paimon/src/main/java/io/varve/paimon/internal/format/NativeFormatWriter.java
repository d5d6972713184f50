package io.varve.paimon.internal.format;

import io.varve.WrittenFile;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.types.PaimonRows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BiConsumer;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.BundleFormatWriter;
import org.apache.paimon.format.FileAwareFormatWriter;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.types.RowType;

/** Writes one of Paimon's files natively, from rows or from {@link NativeBundle}s. */
final class NativeFormatWriter implements BundleFormatWriter, FileAwareFormatWriter {
  // A batch is large enough to hide the cost of a native call, and small enough for a task with
  // many open partitions.
  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCH_ROWS = 8192;

  private final RowType type;
  private final WriteSpec spec;
  private final OutputStream out;
  private final BiConsumer<String, WrittenFile> onFinish;
  private String fileName = "";
  // Both are opened by the first write, which tells whether rows or bundles are coming.
  private NativeWriter writer;
  private RowBuffer rows;
  private NativeBundle.Sender sender = NativeBundle.Sender.OF_SESSION;
  // The file must not end while it has rows that Paimon has yet to count.
  private boolean isCounted = true;
  private WrittenFile file;
  // Paimon aborts by calling close, so a write that doesn't return leaves this false.
  private boolean usable = true;

  NativeFormatWriter(
      RowType type, WriteSpec spec, OutputStream out, BiConsumer<String, WrittenFile> onFinish) {
    this.type = type;
    this.spec = spec;
    this.out = out;
    this.onFinish = onFinish;
  }

  @Override
  public void addElement(InternalRow row) throws IOException {
    begin();
    if (rows == null) {
      // A row's Variants are already binary, and stock too stores unshredded ones unchecked.
      spec.inputs.clear();
      spec.trustVariants = true;
      rows = PaimonRows.buffer(type);
    }
    rows.add(row);
    if (rows.rows() >= BATCH_ROWS || rows.bytes() >= BATCH_BYTES) {
      flushRows();
    }
    usable = true;
  }

  @Override
  public void writeBundle(BundleRecords bundle) throws IOException {
    if (bundle instanceof NativeBundle own && rows == null) {
      begin();
      if (writer == null) {
        sender = own.sender();
        sender.configure(spec);
      }
      own.writeTo(writer());
      isCounted = own.isCounted();
      usable = true;
    } else {
      for (InternalRow row : bundle) {
        addElement(row);
      }
    }
  }

  @Override
  public boolean reachTargetSize(boolean suggestedCheck, long targetSize) throws IOException {
    if (!suggestedCheck || !isCounted) {
      return false;
    }
    // Buffered rows shrink when they are encoded, so they are flushed and measured only once they
    // could reach the target.
    if (rows != null && length() + rows.bytes() >= targetSize) {
      begin();
      flushRows();
      usable = true;
    }
    return length() >= targetSize;
  }

  @Override
  public Object writerMetadata() {
    return file;
  }

  @Override
  public void setFile(Path path) {
    fileName = path.getName();
  }

  @Override
  public boolean deleteFileUponAbort() {
    return true;
  }

  @Override
  public void close() throws IOException {
    try {
      if (usable) {
        usable = false;
        flushRows();
        file = writer().finish();
        onFinish.accept(fileName, file);
        sender.finished(file);
      }
    } finally {
      if (writer != null) {
        writer.close();
      }
      if (rows != null) {
        rows.close();
      }
    }
  }

  private void begin() {
    if (!usable) {
      throw new IllegalStateException("The writer of " + fileName + " is closed or has failed");
    }
    usable = false;
  }

  private NativeWriter writer() {
    if (writer == null) {
      writer = NativeWriter.open(spec, out);
    }
    return writer;
  }

  private long length() {
    return writer == null ? 0 : writer.estimatedLength();
  }

  private void flushRows() throws IOException {
    if (rows != null && rows.rows() > 0) {
      writer().write(rows.batch(), null);
      rows.reset();
    }
  }
}
