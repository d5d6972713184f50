package io.varve.internal.storage;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import io.varve.RandomAccessInput;
import io.varve.internal.host.Closing;
import io.varve.internal.host.IoThreads;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The open streams of one remote file. Either all threads share one stream, or each read in
 * progress has its own.
 */
final class Connections implements Closeable {
  private static final int MAX_CAUSES = 10;

  /**
   * Matches the HTTP clients' exceptions for a truncated response. They are matched by text, since
   * each host relocates their classes.
   */
  private static final Pattern CUT_OFF =
      Pattern.compile(
          "(?i)ConnectionClosed|TruncatedChunk|NoHttpResponse|SSLProtocol|connection reset|premature (end|EOF)");

  private static final FailsafeExecutor<Object> RETRYING =
      Failsafe.with(
          RetryPolicy.builder()
              .handleIf((result, failure) -> wasCutOff(failure))
              .withBackoff(Duration.ofMillis(20), Duration.ofMillis(500), 3)
              .withJitter(0.5)
              .withMaxRetries(5)
              .build());

  // Opens further streams. It is null if the first stream is the only one.
  private final RemoteFile.Connector more;
  private final boolean shared;
  private final Deque<RandomAccessInput> idle = new ArrayDeque<>();
  private int reading;
  private boolean closed;

  Connections(RandomAccessInput first, RemoteFile.Connector more) {
    this.more = more;
    this.shared = more == null || first.isConcurrent();
    idle.add(first);
  }

  /**
   * Reads a range, and retries if the response is cut off. {@code onRequest} runs once for each
   * attempt.
   */
  byte[] read(long position, int length, Runnable onRequest) throws IOException {
    byte[] bytes = new byte[length];
    try {
      RETRYING.run(
          () -> {
            onRequest.run();
            readOnce(position, bytes);
          });
      return bytes;
    } catch (FailsafeException e) {
      throw IoThreads.original(e);
    }
  }

  private void readOnce(long position, byte[] bytes) throws IOException {
    RandomAccessInput stream = take();
    try {
      stream = stream == null ? more.connect() : stream;
      stream.readFully(position, bytes, bytes.length);
    } catch (IOException | RuntimeException | Error e) {
      if (!shared && stream != null) {
        Closing.after(e, stream);
      }
      Closing.after(e, () -> giveBack(null));
      throw e;
    }
    giveBack(shared ? null : stream);
  }

  /** Takes a stream for one read, or returns null if every stream is busy. */
  private synchronized RandomAccessInput take() throws IOException {
    if (closed) {
      throw new IOException("The file is closed");
    }
    reading++;
    return shared ? idle.peek() : idle.poll();
  }

  private synchronized void giveBack(RandomAccessInput stream) throws IOException {
    reading--;
    if (stream != null) {
      idle.push(stream);
    }
    if (closed) {
      close();
    }
  }

  /** A stream that is being read is closed when that read ends. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (!idle.isEmpty() && !(shared && reading > 0)) {
      RandomAccessInput stream = idle.pop();
      try (stream) {
        close();
      }
    }
  }

  /**
   * Whether a failure is a broken response that is worth a retry. A missing file, a denied request
   * and a refused connection would only fail again.
   */
  private static boolean wasCutOff(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(
            cause ->
                cause instanceof EOFException
                    || cause instanceof SocketTimeoutException
                    || (cause instanceof SocketException && !(cause instanceof ConnectException))
                    || (cause instanceof IOException && CUT_OFF.matcher(cause.toString()).find()));
  }
}
