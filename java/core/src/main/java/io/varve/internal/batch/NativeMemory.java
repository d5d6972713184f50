package io.varve.internal.batch;

import io.varve.internal.jni.Native;
import java.util.Map;

/** What native code has allocated, and the budget of its writers. */
public final class NativeMemory {
  /**
   * A snapshot of native memory.
   *
   * @param current the bytes that are allocated now
   * @param peak the most bytes allocated at once since {@link #resetPeak}
   * @param cached roughly how many of the allocated bytes are in caches
   * @param paths how many of the cached bytes are in the cache of extracted paths
   * @param handles the number of open handles
   */
  public record Usage(long current, long peak, long cached, long paths, long handles) {}

  private static volatile boolean budgetSet;

  private NativeMemory() {}

  public static Usage usage() {
    return Native.command("memory", Map.of("resetPeak", false), Usage.class);
  }

  public static void resetPeak() {
    Native.command("memory", Map.of("resetPeak", true), Usage.class);
  }

  public static void setBudget(long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("The memory budget must be positive, not " + bytes);
    }
    Native.command("setBudget", bytes, Long.class);
    budgetSet = true;
  }

  public static void applyConfiguredBudget() {
    Long configured = budgetSet ? null : Long.getLong("varve.memory-budget-bytes");
    if (configured != null) {
      setBudget(configured);
    }
  }

  /** Sets the size of the cache of extracted paths, which is 0 at first. */
  public static void cachePaths(long bytes) {
    Native.command("cachePaths", bytes, Object.class);
  }

  /** Drops every cached footer and index, so that the next read of each file is a cold one. */
  public static void clearCache() {
    Native.command("clearFooters", Map.of(), Boolean.class);
  }
}
