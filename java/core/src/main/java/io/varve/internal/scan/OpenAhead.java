package io.varve.internal.scan;

import io.varve.ReadProfile;
import io.varve.internal.host.Closing;
import io.varve.internal.host.IoThreads;
import io.varve.internal.storage.ReadAhead;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;

/**
 * Opens the streams of some tasks in order. While the caller reads one, it opens the next few on
 * I/O threads.
 */
public final class OpenAhead implements Closeable {
  /**
   * The number of tasks that are opened ahead starts at this and grows by this with each task. It
   * starts small because a query may stop early.
   */
  private static final int STEP = 4;

  private static final int MAX_TASKS = 12;

  private final Iterator<? extends ScanTask> tasks;
  private final PreparedScan scan;
  private final Queue<FutureTask<BatchStream>> openings = new ArrayDeque<>();
  private final Set<BatchStream> unclaimed = Collections.newSetFromMap(new IdentityHashMap<>());
  private int window;
  private long waitNanos;
  private boolean closed;

  public OpenAhead(List<? extends ScanTask> tasks, PreparedScan scan) {
    this.tasks = tasks.iterator();
    this.scan = scan;
  }

  /**
   * Returns the next task's stream, which the caller must close, or throws what opening it threw.
   */
  public BatchStream next() throws IOException {
    // With a limit and no filter, the first file probably has enough rows.
    boolean mayStop =
        scan.request().limit() != null && scan.request().filter() == null && window == 0;
    window = Math.min(MAX_TASKS, window + STEP);
    while (tasks.hasNext() && openings.size() <= (mayStop ? 0 : window)) {
      ScanTask task = tasks.next();
      FutureTask<BatchStream> opening = new FutureTask<>(() -> open(task));
      if (!openings.isEmpty() && task.opensAhead() && ReadAhead.isEnabled()) {
        scan.readAhead().start(opening);
      }
      openings.add(opening);
    }
    FutureTask<BatchStream> opening = openings.remove();
    opening.run();
    long started = System.nanoTime();
    BatchStream stream = IoThreads.await(opening);
    waitNanos += IoThreads.isIoThread() ? 0 : System.nanoTime() - started;
    synchronized (this) {
      unclaimed.remove(stream);
    }
    return stream;
  }

  private BatchStream open(ScanTask task) throws IOException {
    BatchStream stream = task.open(scan);
    try {
      if (IoThreads.isIoThread()) {
        stream.fetchAhead();
      }
      synchronized (this) {
        if (closed) {
          throw new CancellationException("The scan is closed");
        }
        unclaimed.add(stream);
      }
      return stream;
    } catch (IOException | RuntimeException | Error e) {
      Closing.after(e, stream);
      throw e;
    }
  }

  /** The time spent waiting for other threads to open tasks. */
  public ReadProfile profile() {
    return ReadProfile.of(Map.of(ReadProfile.Counter.WAIT_NANOS, waitNanos));
  }

  /**
   * Closes the streams that were opened ahead and never used. Nobody asked for them, so a failure
   * to close one is ignored.
   */
  @Override
  public synchronized void close() {
    closed = true;
    openings.forEach(opening -> opening.cancel(false));
    unclaimed.forEach(stream -> Closing.after(new IOException(), stream));
    unclaimed.clear();
  }
}
