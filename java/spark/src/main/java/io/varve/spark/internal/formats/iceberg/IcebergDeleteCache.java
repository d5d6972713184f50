package io.varve.spark.internal.formats.iceberg;

import java.util.function.Supplier;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.spark.SparkExecutorCache;

/** Keeps delete files in Iceberg's cache for the executor, within the user's limits for it. */
final class IcebergDeleteCache extends BaseDeleteLoader {
  // Null if it is switched off.
  private final SparkExecutorCache cache = SparkExecutorCache.getOrCreate();
  private final String table;

  IcebergDeleteCache(String table, FileIO io) {
    super(io::newInputFile);
    this.table = table;
  }

  @Override
  protected boolean canCache(long size) {
    return cache != null && size < cache.maxEntrySize();
  }

  /** Stock may load the same keys in another order of columns, so our entries are apart. */
  @Override
  protected <V> V getOrLoad(String key, Supplier<V> load, long size) {
    return cache.getOrLoad(table, "varve:" + key, load, size);
  }
}
