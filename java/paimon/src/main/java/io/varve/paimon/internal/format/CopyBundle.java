package io.varve.paimon.internal.format;

import io.varve.internal.write.Copied;
import io.varve.internal.write.Copy;
import io.varve.internal.write.NativeWriter;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.apache.paimon.data.InternalRow;

/**
 * Copies the leaves of some rows into the file that Paimon has open.
 *
 * <p>Paimon counts a bundle's rows before it is written, but only the native writer knows how many
 * it can copy. So this bundle has no rows, and {@link #count} must follow it. Where Paimon takes
 * rows one by one, it finds none here, and nothing is copied.
 */
public final class CopyBundle implements NativeBundle {
  private final Copy rows;
  private final long targetBytes;
  private final Sender sender;
  private Copied copied = Copied.NOTHING;

  /** {@code targetBytes} is the size at which Paimon ends a file. */
  public CopyBundle(Copy rows, long targetBytes, Sender sender) {
    this.rows = rows;
    this.targetBytes = targetBytes;
    this.sender = sender;
  }

  @Override
  public Sender sender() {
    return sender;
  }

  @Override
  public void writeTo(NativeWriter writer) throws IOException {
    copied = writer.copy(rows, targetBytes - writer.estimatedLength());
  }

  @Override
  public boolean isCounted() {
    return false;
  }

  @Override
  public long rowCount() {
    return 0;
  }

  @Override
  public Iterator<InternalRow> iterator() {
    return Collections.emptyIterator();
  }

  public Copied copied() {
    return copied;
  }

  /** Returns a bundle that writes nothing, and tells Paimon how many rows were copied. */
  public NativeBundle count() {
    return new Count(copied.rows(), sender);
  }

  private record Count(long rowCount, Sender sender) implements NativeBundle {
    @Override
    public void writeTo(NativeWriter writer) {}

    @Override
    public Iterator<InternalRow> iterator() {
      throw new IllegalStateException("Paimon changed its writer in the middle of a copy");
    }
  }
}
