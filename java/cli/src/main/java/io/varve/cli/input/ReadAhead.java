package io.varve.cli.input;

import io.varve.cli.console.Interruption;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Makes the next item on another thread while the caller works on the last. */
public final class ReadAhead<T extends Closeable> implements AutoCloseable {
  /** Gives items, and then null. It is used and closed on the other thread. */
  public interface Producer<T> extends Closeable {
    T next() throws IOException;
  }

  private static final long CHECK_MILLIS = 50;

  private final Producer<T> producer;
  private final ExecutorService thread = Executors.newSingleThreadExecutor(ReadAhead::daemon);
  private Future<T> pending;

  public ReadAhead(Producer<T> producer) {
    this.producer = producer;
    this.pending = thread.submit(producer::next);
  }

  // The thread is a daemon because it may still be blocked on standard input when the command ends,
  // and nothing can wake it.
  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "varve-read-ahead");
    thread.setDaemon(true);
    return thread;
  }

  /** The next item, which the caller closes, or null at the end. */
  public T next() throws IOException {
    T item = await();
    pending =
        item == null ? CompletableFuture.completedFuture(null) : thread.submit(producer::next);
    return item;
  }

  private T await() throws IOException {
    while (true) {
      Interruption.check();
      try {
        return pending.get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillReading) {
        // Look for Ctrl-C again.
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while reading");
      } catch (ExecutionException e) {
        if (e.getCause() instanceof RuntimeException unchecked) {
          throw unchecked;
        } else if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw (IOException) e.getCause();
      }
    }
  }

  /** Frees the producer, and an item that nobody took, once the other thread gets to it. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A failure to close an input loses nothing.
  public void close() {
    Future<T> unclaimed = pending;
    Callable<Void> cleanUp =
        () -> {
          try (producer) {
            T item = unclaimed.get();
            if (item != null) {
              item.close();
            }
          }
          return null;
        };
    thread.submit(cleanUp);
    thread.shutdown();
  }
}
