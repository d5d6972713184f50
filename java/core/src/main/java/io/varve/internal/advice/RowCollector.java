package io.varve.internal.advice;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/**
 * Copies single rows into small batches. Arrow's own copy of a list or a map fails on several types
 * of element, such as a timestamp with a zone.
 */
final class RowCollector {
  private static final long BATCH_BYTES = 1 << 20;
  private static final int BATCH_ROWS = 4096;

  private final VectorSchemaRoot batch;
  private final SortedRows.Sink sink;
  private int rows;
  private long bytes;

  /**
   * Creates a collector that fills {@code batch}. That must be empty, and have the leading columns
   * of the rows that will be added.
   */
  RowCollector(VectorSchemaRoot batch, SortedRows.Sink sink) {
    this.batch = batch;
    this.sink = sink;
  }

  void add(VectorSchemaRoot from, int index) throws IOException {
    copyEach(from.getFieldVectors(), index, batch.getFieldVectors(), rows++);
    if (rows == BATCH_ROWS || bytes >= BATCH_BYTES) {
      flush();
    }
  }

  void flush() throws IOException {
    if (rows > 0) {
      batch.setRowCount(rows);
      sink.write(batch);
      batch.clear();
      rows = 0;
      bytes = 0;
    }
  }

  private void copyEach(List<FieldVector> from, int index, List<FieldVector> to, int place) {
    for (int i = 0; i < to.size(); i++) {
      copy(from.get(i), index, to.get(i), place);
    }
  }

  /** Copies one value. A null needs no work, since a slot that is never set is null. */
  private void copy(FieldVector from, int index, FieldVector to, int place) {
    if (from.isNull(index)) {
      return;
    }
    if (from instanceof StructVector) {
      ((StructVector) to).setIndexDefined(place);
      copyEach(from.getChildrenFromFields(), index, to.getChildrenFromFields(), place);
    } else if (from instanceof ListVector list) {
      ListVector copy = (ListVector) to;
      int first = list.getElementStartIndex(index);
      int length = list.getElementEndIndex(index) - first;
      int start = copy.startNewValue(place);
      for (int i = 0; i < length; i++) {
        copy(list.getDataVector(), first + i, copy.getDataVector(), start + i);
      }
      copy.endValue(place, length);
      bytes += length;
    } else {
      to.copyFromSafe(index, place, from);
      bytes +=
          from instanceof BaseVariableWidthVector variable
              ? Integer.BYTES + variable.getValueLength(index)
              : ((BaseFixedWidthVector) from).getTypeWidth();
    }
  }
}
