package io.varve.tests.iceberg;

import io.varve.iceberg.internal.rows.RowBuffer;
import io.varve.internal.NativeMemory;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * The most that a run holds at once: live heap after a collection, Arrow buffers and native memory.
 */
final class PeakMemory {
  private static final int SAMPLES = 4;

  private final long rowsPerSample;
  private final long javaBefore;
  private final long nativeBefore;
  private long rows;
  private long javaPeak;

  PeakMemory(long totalRows) {
    this.rowsPerSample = Math.max(1, totalRows / SAMPLES);
    this.javaBefore = settledJavaBytes();
    this.nativeBefore = NativeMemory.usage().current();
    NativeMemory.resetPeak();
  }

  void afterRow() {
    if (++rows % rowsPerSample == 0) {
      javaPeak = Math.max(javaPeak, javaBytes());
    }
  }

  long bytes() {
    // What an earlier run left behind may have been freed only during this one.
    return javaPeak
        - Math.min(javaBefore, settledJavaBytes())
        + NativeMemory.usage().peak()
        - nativeBefore;
  }

  /** Batches that native code returned are in its own count, so Arrow's may count them twice. */
  private static long javaBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + RowBuffer.ALLOCATOR.getAllocatedMemory();
  }

  /** Gives finalizers and cleaners their turn. */
  private static long settledJavaBytes() {
    System.gc();
    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    return javaBytes();
  }
}
