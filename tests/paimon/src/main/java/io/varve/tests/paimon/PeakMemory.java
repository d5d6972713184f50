package io.varve.tests.paimon;

import io.varve.internal.NativeMemory;
import io.varve.paimon.internal.ArrowMemory;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.FutureTask;

/** Measures the most live heap, Arrow and native memory that some work adds. It slows the work. */
final class PeakMemory {
  private static final long SAMPLE_MILLIS = 30;

  private PeakMemory() {}

  static long of(Step work) throws Exception {
    long before = liveInJava() + NativeMemory.usage().current();
    NativeMemory.resetPeak();
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              work.run();
              return null;
            });
    Thread thread = new Thread(task);
    thread.start();
    long peak = 0;
    do {
      thread.join(SAMPLE_MILLIS);
      peak = Math.max(peak, liveInJava());
    } while (thread.isAlive());
    task.get();
    // The two peaks may not coincide, which counts against Varve.
    return peak + NativeMemory.usage().peak() - before;
  }

  private static long liveInJava() {
    System.gc();
    return ArrowMemory.allocatedBytes()
        + ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
  }
}
