package io.varve.iceberg.internal.format;

import java.util.function.Function;

/** Makes a host's values from one Arrow vector. A value must not refer to the vector's memory. */
public interface ValueReader {
  /** Is called only for an index that is not null. */
  Object read(int index);

  default ValueReader andThen(Function<Object, Object> convert) {
    return index -> convert.apply(read(index));
  }
}
