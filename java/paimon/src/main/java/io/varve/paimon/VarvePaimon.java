package io.varve.paimon;

import io.varve.Api;
import io.varve.Shredding;
import io.varve.Varve;
import io.varve.internal.host.Settings;
import io.varve.paimon.internal.format.ShreddingOptions;
import io.varve.paimon.internal.hook.FormatHook;
import java.util.List;
import java.util.Map;

/**
 * Installs Varve's native {@code parquet} file format behind Paimon's own writers and readers, and
 * provides the table options for shredding.
 */
@Api
public final class VarvePaimon {
  private VarvePaimon() {}

  /**
   * Puts the native format in place of the stock one, for every table that this JVM opens from now
   * on. Creating a catalog and starting Flink also install it. Don't call it from a class loader
   * that will be closed before Paimon's class loader.
   *
   * @return whether the native format is now {@linkplain #isActive active}
   */
  public static boolean install() {
    return FormatHook.install() && isActive();
  }

  /**
   * Whether this JVM reads and writes tables that have a Variant column through Varve. A table's
   * own options can still turn Varve off for it.
   */
  public static boolean isActive() {
    return FormatHook.isInstalled() && Varve.isAvailable() && Settings.enabled(Map.of());
  }

  /**
   * Returns the options to create a table with, so that a top-level Variant column is shredded in
   * the given way. They are Paimon's own options, so Paimon's writers follow them without Varve
   * too. The exception is a list of paths that ends in {@code *}, whose listed paths only Varve
   * follows.
   */
  public static Map<String, String> tableProperties(String variantColumn, Shredding shredding) {
    return tableProperties(List.of(variantColumn), shredding);
  }

  /**
   * Returns the options that shred several Variant columns in the same way. Use one call for all of
   * them, since they share one of Paimon's options.
   */
  public static Map<String, String> tableProperties(
      List<String> variantColumns, Shredding shredding) {
    return ShreddingOptions.toProperties(variantColumns, shredding);
  }
}
