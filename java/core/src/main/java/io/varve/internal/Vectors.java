package io.varve.internal;

import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;

/** Reuses Arrow vectors. */
public final class Vectors {
  private Vectors() {}

  /** Empties a vector without zeroing the bytes of its values, as its own {@code reset} would. */
  public static void reset(FieldVector vector) {
    if (vector instanceof BaseVariableWidthVector bytes) {
      bytes.setLastSet(-1);
    } else if (vector instanceof StructVector) {
      vector.getChildrenFromFields().forEach(Vectors::reset);
    } else {
      vector.reset();
      return;
    }
    vector.getValidityBuffer().setZero(0, vector.getValidityBuffer().capacity());
  }
}
