package io.varve.iceberg.internal.types;

import java.util.function.Function;

/** Makes a host's values from one Arrow vector. A value must not refer to the vector's memory. */
public interface ValueReader {
  /** Reads the value at an index, which must not be null in the vector. */
  Object read(int index);

  default ValueReader andThen(Function<Object, Object> convert) {
    return index -> convert.apply(read(index));
  }
}
