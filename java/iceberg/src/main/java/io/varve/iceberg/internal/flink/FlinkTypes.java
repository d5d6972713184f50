package io.varve.iceberg.internal.flink;

import io.varve.VarveException;
import io.varve.iceberg.internal.rows.IcebergGate;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.types.Type;

/** Iceberg's own conversion of its types to Flink's. */
final class FlinkTypes {
  private FlinkTypes() {}

  static LogicalType of(Type type) {
    try {
      return (LogicalType) IcebergGate.flinkTypeConverter().invoke(null, type);
    } catch (ReflectiveOperationException e) {
      throw new VarveException("Iceberg can't give Flink's type for " + type, e);
    }
  }
}
