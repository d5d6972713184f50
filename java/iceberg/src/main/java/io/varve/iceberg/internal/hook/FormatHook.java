package io.varve.iceberg.internal.hook;

import io.varve.iceberg.internal.flink.RowDataAdapter;
import io.varve.iceberg.internal.host.IcebergGate;
import io.varve.iceberg.internal.types.RecordAdapter;
import io.varve.internal.host.Notices;
import java.util.Map;

/** Installs the native format for each class of rows whose gate admits it. */
public final class FormatHook {
  private static final String FLINK_ROWS = "org.apache.flink.table.data.RowData";

  private static boolean installed;

  private FormatHook() {}

  /** Installs the format, unless that is done already. */
  public static synchronized void install() {
    if (!installed && IcebergGate.RECORDS.admits()) {
      ModelHook.install(new RecordAdapter());
      if (ModelHook.hasModel(FLINK_ROWS) && IcebergGate.FLINK.admits()) {
        ModelHook.install(RowDataAdapter.create());
      }
      installed = true;
    }
  }

  /**
   * Installs the format for Flink's services. They load in every cluster that has Varve's jar, so
   * Iceberg may be missing.
   */
  static void installFromService() {
    try {
      install();
    } catch (LinkageError e) {
      Notices.fallBack("Iceberg's runtime jar is not beside Varve's: " + e, Map.of());
    }
  }
}
