package io.varve;

import io.varve.internal.batch.NativeMemory;
import io.varve.internal.host.Library;

/** The native library as a whole. */
@Api
public final class Varve {
  private Varve() {}

  /** Whether the native library loads on this platform. */
  public static boolean isAvailable() {
    return Library.failure().isEmpty();
  }

  /** The native memory that all writers, readers and exported batches hold now. */
  public static long nativeMemoryBytes() {
    NativeMemory.Usage usage = NativeMemory.usage();
    return Math.max(0, usage.current() - usage.cached());
  }

  /**
   * Sets the native memory that open writers may buffer together. Past it, the larger ones end
   * their row groups early. The default is the system property {@code varve.memory-budget-bytes},
   * or 1 GiB.
   */
  public static void setMemoryBudget(long bytes) {
    NativeMemory.setBudget(bytes);
  }
}
