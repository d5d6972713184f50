package io.varve.internal.storage;

import io.varve.internal.host.Closing;
import io.varve.internal.host.IoThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * Writes bytes to a remote stream on an I/O thread, so that encoding continues while the stream
 * waits for the network.
 */
public final class WriteBehind extends OutputStream {
  private static final int MAX_BYTES = 16 << 20;

  private record Queued(Future<?> written, int bytes) {}

  private final OutputStream out;
  private final ExecutorService thread = IoThreads.pool(1);
  private final Queue<Queued> queued = new ArrayDeque<>();
  private int queuedBytes;
  private volatile Throwable failure;
  private Future<?> closing;

  public WriteBehind(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  /** Queues a copy of the bytes. This may throw the failure of an earlier write. */
  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    while (!queued.isEmpty()
        && (queuedBytes + length > MAX_BYTES || queued.element().written().isDone())) {
      IoThreads.await(queued.element().written());
      queuedBytes -= queued.remove().bytes();
    }
    byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
    queued.add(
        new Queued(
            thread.submit(
                () -> {
                  writeUnlessFailed(copy);
                  return null;
                }),
            length));
    queuedBytes += length;
  }

  private void writeUnlessFailed(byte[] bytes) throws IOException {
    try {
      if (failure == null) {
        out.write(bytes);
      }
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  /**
   * Closes the stream after the last queued write. The future fails if any write or the close
   * failed.
   */
  public Future<?> closeLater() {
    if (closing == null) {
      closing =
          thread.submit(
              () -> {
                if (failure != null) {
                  Closing.after(failure, out);
                  throw IoThreads.original(new ExecutionException(failure));
                }
                out.close();
                return null;
              });
      thread.shutdown();
    }
    return closing;
  }

  @Override
  public void close() throws IOException {
    IoThreads.await(closeLater());
  }
}
