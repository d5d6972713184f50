package io.varve.spark.internal.host;

import io.varve.internal.batch.NativeMemory;
import io.varve.internal.host.Notices;
import io.varve.internal.host.SettingException;
import java.util.UUID;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.TempLocalBlockId;

/** The executor's cache of extracted paths: its size, and Spark's view of it. */
public final class PathCache {
  static final String SIZE = "spark.varve.cache.size";
  private static final BlockId BLOCK = new TempLocalBlockId(UUID.randomUUID());

  private static long size;
  private static long claimed;
  // Null until the cache is used, and another one after Spark was restarted.
  private static MemoryManager manager;

  private PathCache() {}

  /** Whether this task's session uses the cache. If so, the cache has that session's size. */
  public static boolean use() {
    long wanted = wantedBytes();
    if (wanted > 0) {
      resize(wanted);
      Tasks.closeAtEnd(PathCache::claim);
    }
    return wanted > 0;
  }

  public static long bytes() {
    return NativeMemory.usage().paths();
  }

  /** Returns the size that the session asks for, and throws if the setting is not a size. */
  public static long wantedBytes() {
    String text = Switch.setting(SIZE, "0");
    try {
      return JavaUtils.byteStringAsBytes(text);
    } catch (NumberFormatException e) {
      throw new SettingException(
          SIZE + " must be a size such as 512m or 2g, not '" + text + "'", e);
    }
  }

  private static synchronized void resize(long bytes) {
    if (size != bytes) {
      NativeMemory.cachePaths(bytes);
      size = bytes;
    }
  }

  /** Makes the cache's share of Spark's off-heap storage match what it holds now. */
  private static synchronized void claim() {
    MemoryManager current = SparkEnv.get().memoryManager();
    if (current.tungstenMemoryMode() != MemoryMode.OFF_HEAP) {
      return;
    }
    claimed = current == manager ? claimed : 0;
    manager = current;
    long held = bytes();
    if (held <= claimed) {
      current.releaseStorageMemory(claimed - held, MemoryMode.OFF_HEAP);
      claimed = held;
    } else if (current.acquireStorageMemory(BLOCK, held - claimed, MemoryMode.OFF_HEAP)) {
      claimed = held;
    } else {
      Notices.warn("Spark's off-heap memory has no room for all of " + SIZE);
      NativeMemory.cachePaths(claimed);
      NativeMemory.cachePaths(size);
    }
  }
}
