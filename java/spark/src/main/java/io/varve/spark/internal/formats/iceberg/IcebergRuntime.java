package io.varve.spark.internal.formats.iceberg;

import io.varve.iceberg.VarveIceberg;
import io.varve.iceberg.internal.host.IcebergGate;
import io.varve.internal.host.Gate;
import java.util.List;

/** The gate of Iceberg's jar, and the hook into it. This is loaded only where that jar is there. */
final class IcebergRuntime {
  static final Gate GATE =
      IcebergGate.of(
          List.of(IcebergFormat.class.getName()),
          name -> name.contains(".iceberg.") && !name.contains(".flink."),
          () -> IcebergMembers.missing());

  private IcebergRuntime() {}

  static void install() {
    VarveIceberg.install();
    IcebergRows.install();
  }
}
