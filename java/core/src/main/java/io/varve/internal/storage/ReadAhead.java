package io.varve.internal.storage;

import io.varve.internal.host.IoThreads;
import io.varve.internal.host.MemoryMeter;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The threads and the memory with which one scan fetches what it is going to read. */
public final class ReadAhead implements AutoCloseable {
  private static final int THREADS = 24;
  private static final long MAX_BYTES = Long.getLong("varve.read-ahead-bytes", 64 << 20);

  /** The limit for all scans together, since a merge opens one scan for each of its files. */
  private static final long MAX_JVM_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /**
   * How long closing waits for the I/O threads. A stalled request ends only at the host's own
   * timeout, and then cleans up after itself.
   */
  private static final long CLOSE_MILLIS = 2000;

  private static final AtomicLong IN_JVM = new AtomicLong();

  private final ExecutorService threads = IoThreads.pool(THREADS);
  private final AtomicLong held = new AtomicLong();
  private final Runnable uncount = MemoryMeter.add(MemoryMeter.Kind.HEAP, held::get);

  public ReadAhead() {}

  /** The bytes that all scans together have fetched ahead and not yet used. */
  public static long bytesInJvm() {
    return IN_JVM.get();
  }

  /** Whether read-ahead is on. Setting {@code varve.read-ahead-bytes} to 0 turns it off. */
  public static boolean isEnabled() {
    return MAX_BYTES > 0;
  }

  /**
   * Queues work for an I/O thread. A caller that needs the result before the work has started runs
   * it itself, so it never waits for a free thread.
   */
  public void start(FutureTask<?> work) {
    try {
      threads.execute(work);
    } catch (RejectedExecutionException closed) {
      work.cancel(false);
    }
  }

  /**
   * Reserves memory for a fetch, or returns false if there is no room. Files that are opened ahead
   * may use only half of the budget, which leaves room for the file that is being read.
   */
  synchronized boolean reserve(long bytes) {
    if (held.get() + bytes > (IoThreads.isIoThread() ? MAX_BYTES / 2 : MAX_BYTES)
        || IN_JVM.get() + bytes > MAX_JVM_BYTES) {
      return false;
    }
    release(-bytes);
    return true;
  }

  void release(long bytes) {
    held.addAndGet(-bytes);
    IN_JVM.addAndGet(-bytes);
  }

  @Override
  public void close() {
    uncount.run();
    threads.shutdownNow().forEach(work -> ((FutureTask<?>) work).cancel(false));
    // The thread of a cancelled task is interrupted, but it must still wait for its streams to
    // close.
    boolean interrupted = Thread.interrupted();
    try {
      threads.awaitTermination(CLOSE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
