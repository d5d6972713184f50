package io.varve.paimon.internal.format;

import io.varve.internal.batch.NativeBatch;
import io.varve.internal.write.NativeWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;

/**
 * Some rows of an Arrow batch, on their way through Paimon's writer to a native file.
 *
 * @param rows positions in the batch, or null for all
 * @param cursor gives the whole batch as rows, for when Paimon must see each row, as it does to
 *     build a file index
 */
public record ArrowBundle(
    NativeBatch batch, int[] rows, Supplier<RowCursor> cursor, NativeBundle.Sender sender)
    implements NativeBundle {
  public ArrowBundle(NativeBatch batch, int[] rows, Supplier<RowCursor> cursor) {
    this(batch, rows, cursor, Sender.OF_SESSION);
  }

  @Override
  public void writeTo(NativeWriter writer) throws IOException {
    writer.write(batch, rows);
  }

  @Override
  public long rowCount() {
    return rows == null ? batch.rows() : rows.length;
  }

  @Override
  public Iterator<InternalRow> iterator() {
    return (rows == null ? IntStream.range(0, batch.rows()) : Arrays.stream(rows))
        .mapToObj(cursor.get()::at)
        .iterator();
  }
}
