package io.varve.internal.storage;

import io.varve.RandomAccessInput;
import io.varve.internal.host.Closing;
import io.varve.internal.host.IoThreads;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/**
 * Reads a file through buffers on the heap, and prefetches the byte ranges that native code says it
 * will need.
 */
final class RemoteSource extends Source {
  private record Range(long start, int length) {}

  private final Connections connections;
  private final ReadAhead ahead;
  // The ranges that are not yet being fetched, in the order in which they will be read.
  private final Set<Range> waiting = new LinkedHashSet<>();
  // The fetches that have started. Each has reserved its bytes in the read-ahead budget.
  private final Map<Range, FutureTask<byte[]>> started = new ConcurrentHashMap<>();
  private final Cleaner.Cleanable cancel;
  // The end of the file is kept, because the footer may be read twice: to choose a reader, and then
  // by that reader.
  private byte[] tail = new byte[0];

  private RemoteSource(
      RandomAccessInput first, RemoteFile.Connector more, Long modified, ReadAhead ahead)
      throws IOException {
    super(
        first.name(),
        first.length(),
        (more != null || first.isConcurrent()) && ReadAhead.isEnabled()
            ? Storage.CONCURRENT
            : Storage.SERIAL,
        modified);
    this.connections = new Connections(first, more);
    this.ahead = ahead;
    Map<Range, FutureTask<byte[]>> all = started;
    this.cancel =
        Closing.CLEANER.register(
            this, () -> all.keySet().forEach(range -> drop(all, range, ahead)));
  }

  /**
   * Opens a source, which takes ownership of {@code first}.
   *
   * @param more opens further streams, or is null for an input that the user supplied
   * @param modified the file's modification time, or null if nothing from the file may be cached
   */
  static Source open(
      RandomAccessInput first, RemoteFile.Connector more, Long modified, ReadAhead ahead)
      throws IOException {
    try {
      return new RemoteSource(first, more, modified, ahead);
    } catch (IOException | RuntimeException | Error e) {
      Closing.after(e, first);
      throw e;
    }
  }

  @Override
  synchronized void announce(long[] startsAndEnds) {
    waiting.clear();
    for (int i = 0; i < startsAndEnds.length; i += 2) {
      if (startsAndEnds[i] < tailStart()) {
        waiting.add(new Range(startsAndEnds[i], (int) (startsAndEnds[i + 1] - startsAndEnds[i])));
      }
    }
    started.keySet().stream()
        .filter(range -> !waiting.remove(range))
        .forEach(range -> drop(started, range, ahead));
    startMore();
  }

  private synchronized void startMore() {
    for (Iterator<Range> next = waiting.iterator(); next.hasNext(); ) {
      Range range = next.next();
      if (!ahead.reserve(range.length())) {
        return;
      }
      next.remove();
      FutureTask<byte[]> fetch = fetch(range);
      started.put(range, fetch);
      ahead.start(fetch);
    }
  }

  private FutureTask<byte[]> fetch(Range range) {
    return new FutureTask<>(
        () -> connections.read(range.start(), range.length(), () -> countRequest(range.length())));
  }

  @Override
  protected void fill(long position, ByteBuffer target) throws IOException {
    if (position >= tailStart() && position + target.remaining() <= length()) {
      target.put(tail, (int) (position - tailStart()), target.remaining());
      return;
    }
    Range range = new Range(position, target.remaining());
    FutureTask<byte[]> fetch;
    synchronized (this) {
      waiting.remove(range);
      fetch = Objects.requireNonNullElseGet(started.get(range), () -> fetch(range));
      startMore();
    }
    try {
      fetch.run();
      byte[] bytes = IoThreads.await(fetch);
      target.put(bytes);
      tail = tail.length == 0 && position + bytes.length == length() ? bytes : tail;
    } finally {
      drop(started, range, ahead);
    }
    startMore();
  }

  private long tailStart() {
    return length() - tail.length;
  }

  private static void drop(Map<Range, FutureTask<byte[]>> started, Range range, ReadAhead ahead) {
    FutureTask<byte[]> fetch = started.remove(range);
    if (fetch != null) {
      fetch.cancel(false);
      ahead.release(range.length());
    }
  }

  @Override
  public synchronized void close() throws IOException {
    waiting.clear();
    cancel.clean();
    connections.close();
  }
}
