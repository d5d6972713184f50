package io.varve.iceberg.internal.hook;

import io.varve.iceberg.VarveIceberg;
import io.varve.internal.host.Notices;
import java.util.Map;

/**
 * Installs Varve for Flink's services. They load in every cluster that has Varve's jar, so Iceberg
 * may be missing.
 */
final class Trigger {
  private Trigger() {}

  static void install() {
    try {
      VarveIceberg.install();
    } catch (LinkageError e) {
      Notices.fallBack("Iceberg's runtime jar is not beside Varve's: " + e, Map.of());
    }
  }
}
