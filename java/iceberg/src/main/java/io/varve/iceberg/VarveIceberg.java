package io.varve.iceberg;

import io.varve.Api;
import io.varve.Shredding;
import io.varve.Varve;
import io.varve.iceberg.internal.hook.FormatHook;
import io.varve.iceberg.internal.hook.ModelHook;
import io.varve.iceberg.internal.host.IcebergGate;
import io.varve.internal.host.Settings;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.TableProperties;

/**
 * Installs Varve's native reader and writer behind Iceberg's own API, and provides the table
 * properties for shredding.
 */
@Api
public final class VarveIceberg {
  private VarveIceberg() {}

  /**
   * Makes Iceberg write and read Parquet files that have a Variant column natively, for generic
   * records and for Flink's rows. The change applies to the whole class loader. It is safe to call
   * this more than once.
   */
  public static void install() {
    FormatHook.install();
  }

  /** Whether Varve is installed, is not switched off, and has its native library. */
  public static boolean isActive() {
    return IcebergGate.RECORDS.obstacle().isEmpty()
        && ModelHook.isInstalled()
        && Settings.enabled(Map.of())
        && Varve.isAvailable();
  }

  /**
   * Returns the properties to create a table with, so that its Variant column is shredded in the
   * given way.
   */
  public static Map<String, String> tableProperties(String variantColumn, Shredding shredding) {

    Map<String, String> properties = new TreeMap<>();
    properties.put(TableProperties.FORMAT_VERSION, "3");
    if (shredding.shreds()) {
      properties.put(TableProperties.PARQUET_SHRED_VARIANTS, "true");
      // Stock Spark's vectorized reader fails on any shredded file, even if it skips the Variant.
      properties.put(TableProperties.PARQUET_VECTORIZATION_ENABLED, "false");
      properties.put(Settings.SHRED_PREFIX + variantColumn, shredding.toString());
      Integer sampleRows = shredding.limits().sampleRows();
      if (sampleRows != null) {
        properties.put(TableProperties.PARQUET_VARIANT_BUFFER_SIZE, sampleRows.toString());
      }
    }
    return Collections.unmodifiableMap(properties);
  }
}
