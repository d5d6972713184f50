package io.varve.tests.paimon;

import io.varve.internal.NativeMemory;
import io.varve.paimon.internal.ArrowMemory;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.FutureTask;

/** Samples the most live heap, Arrow and native memory that some work adds. It slows the work. */
final class PeakMemory {
  private static final long SAMPLE_MILLIS = 50;

  private PeakMemory() {}

  static long of(Step work) throws Exception {
    long before = live();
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
      peak = Math.max(peak, live());
    } while (thread.isAlive());
    task.get();
    return peak - before;
  }

  private static long live() {
    System.gc();
    return NativeMemory.usage().current()
        + ArrowMemory.allocatedBytes()
        + ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
  }
}
