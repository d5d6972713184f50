package io.varve;

import io.varve.internal.batch.NativeMemory;
import io.varve.internal.host.Library;

/** The status and the memory settings of the native library. */
@Api
public final class Varve {
  private Varve() {}

  /** Whether the native library loads on this platform. */
  public static boolean isAvailable() {
    return Library.failure().isEmpty();
  }

  /** Returns the bytes of native memory that all writers, readers and exported batches hold now. */
  public static long nativeMemoryBytes() {
    NativeMemory.Usage usage = NativeMemory.usage();
    return Math.max(0, usage.current() - usage.cached());
  }

  /**
   * Sets how many bytes of native memory all open writers may buffer together. Above that budget,
   * the larger writers end their row groups early. The default is the system property {@code
   * varve.memory-budget-bytes}, or 1 GiB if that is not set.
   */
  public static void setMemoryBudget(long bytes) {
    NativeMemory.setBudget(bytes);
  }
}
