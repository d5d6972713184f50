package io.varve.spark.internal.write;

import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.spark.unsafe.Platform;

/** Fills Arrow's strings and binary values from Spark's memory, with one copy. */
final class ArrowBytes {
  private ArrowBytes() {}

  /** Rows must be set in order. */
  static void set(BaseVariableWidthVector vector, int row, Object base, long offset, int length) {
    vector.setValueLengthSafe(row, length);
    long target = vector.getDataBufferAddress() + vector.getStartOffset(row);
    Platform.copyMemory(base, offset, null, target, length);
    vector.setIndexDefined(row);
  }
}
