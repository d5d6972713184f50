package io.varve.paimon.internal.hook;

import io.varve.internal.host.Notices;
import io.varve.paimon.internal.format.NativeFormat;
import io.varve.paimon.internal.host.PaimonGate;
import io.varve.paimon.internal.host.PaimonInternals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.factories.FactoryUtil;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.parquet.ParquetFileFormatFactory;
import org.apache.paimon.options.Options;

/**
 * Puts the native format before the stock one, whatever the order of jars. Paimon takes the first
 * factory named {@code parquet} and has no way to rank them, so this edits its private cache.
 */
public final class FormatHook {
  // The cache's values are soft: without this, memory pressure would bring stock back.
  private static List<FileFormatFactory> installed;
  private static boolean tried;

  private FormatHook() {}

  /**
   * Installs the format, unless that is done already. If this version of Paimon lacks the cache, it
   * leaves stock in place and reports why.
   */
  public static synchronized boolean install() {
    if (installed == null) {
      installed = PaimonGate.FORMAT.admits() ? putFirst() : null;
      tried = true;
    }
    return installed != null;
  }

  /**
   * Installs the format on behalf of a service that a host has loaded. It does nothing in a child
   * of Paimon's class loader, which may be closed when its job ends and would then fail every later
   * job. From such a loader, only an explicit call installs.
   */
  static synchronized void installFromService() {
    if (tried) {
      return;
    }
    for (ClassLoader loader = FileFormat.class.getClassLoader();
        loader != null;
        loader = loader.getParent()) {
      if (loader == FormatHook.class.getClassLoader()) {
        install();
        return;
      }
    }
    Notices.fallBack("Varve's jar is in a class loader below Paimon's", Map.of());
    tried = true;
  }

  /** Whether Paimon finds the native format. */
  public static boolean isInstalled() {
    return FileFormat.fromIdentifier(ParquetFileFormatFactory.IDENTIFIER, new Options())
        instanceof NativeFormat;
  }

  private static List<FileFormatFactory> putFirst() {
    ClassLoader loader = FileFormat.class.getClassLoader();
    List<FileFormatFactory> factories = new ArrayList<>();
    factories.add(new NativeFormatFactory());
    factories.addAll(FactoryUtil.discoverFactories(loader, FileFormatFactory.class));
    PaimonInternals.factories().put(loader, factories);
    return factories;
  }
}
