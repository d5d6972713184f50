package io.varve.iceberg.internal.flink;

import io.varve.VarveException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.types.Type;

/** Iceberg's own conversion of its types to Flink's. */
final class FlinkTypes {
  private FlinkTypes() {}

  /** Found by name, as each version of Flink has its own build of Iceberg's connector. */
  static LogicalType of(Type type) {
    try {
      return (LogicalType)
          Class.forName("org.apache.iceberg.flink.FlinkSchemaUtil")
              .getMethod("convert", Type.class)
              .invoke(null, type);
    } catch (ReflectiveOperationException e) {
      throw new VarveException("Iceberg can't give Flink's type for " + type, e);
    }
  }
}
