package io.varve.spark.internal.vectors;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads batches of one schema that native code lends for a call, and releases itself. */
public final class LentBatch {
  private final List<DataType> types;
  private ArrowVector[] columns;
  private ColumnarBatch batch;

  public LentBatch(List<DataType> types) {
    this.types = types;
  }

  /** The result is valid for as long as the array is. */
  public ColumnarBatch at(long array, long schema) {
    if (batch == null) {
      columns = new ArrowVector[types.size()];
      Arrays.setAll(columns, i -> ArrowVector.of(CStructs.schemaChild(schema, i), types.get(i)));
      batch = new ColumnarBatch(columns);
    }
    ArrowVector.bindAll(columns, array, CStructs.length(array));
    batch.setNumRows(CStructs.length(array));
    return batch;
  }
}
