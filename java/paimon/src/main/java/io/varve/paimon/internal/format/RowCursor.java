package io.varve.paimon.internal.format;

import java.util.stream.IntStream;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.columnar.ColumnarRow;
import org.apache.paimon.data.columnar.VectorizedColumnBatch;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** One reused row that moves over a batch. */
public final class RowCursor {
  private final ColumnarRow position;
  private final InternalRow row;

  public RowCursor(VectorizedColumnBatch batch, RowType type) {
    position = new ColumnarRow(batch);
    boolean blobs = type.getFieldTypes().stream().anyMatch(it -> it.is(DataTypeRoot.BLOB));
    row = blobs ? new WithBlobData(type.getFieldCount()).replaceRow(position) : position;
  }

  public InternalRow at(int index) {
    position.setRowId(index);
    return row;
  }

  /**
   * Reads a BLOB's bytes as its data. Paimon's columnar row would take them for a pointer to the
   * data.
   */
  private static final class WithBlobData extends ProjectedRow {
    WithBlobData(int fields) {
      super(IntStream.range(0, fields).toArray());
    }

    @Override
    public Blob getBlob(int field) {
      return Blob.fromData(getBinary(field));
    }
  }
}
