package io.varve.paimon;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.PositionOutputStreamWrapper;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.SeekableInputStreamWrapper;
import org.apache.paimon.fs.local.LocalFileIO;

/** Local files, where the nth call that touches a data or index file fails. */
final class FailingFileIO extends LocalFileIO {
  private static final long serialVersionUID = 1L;

  final IOException failure = new IOException("injected");
  private final AtomicInteger callsLeft;
  private final AtomicInteger openStreams = new AtomicInteger();

  FailingFileIO(int failingCall) {
    callsLeft = new AtomicInteger(failingCall);
  }

  boolean hasFailed() {
    return callsLeft.get() < 0;
  }

  int openStreams() {
    return openStreams.get();
  }

  private void call() throws IOException {
    if (callsLeft.getAndDecrement() == 0) {
      throw failure;
    }
  }

  private static boolean isWatched(Path path) {
    return path.getName().endsWith(".parquet") || path.getParent().getName().equals("index");
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    if (!isWatched(path)) {
      return super.newOutputStream(path, overwrite);
    }
    call();
    Closeable closing = opened();
    return new PositionOutputStreamWrapper(super.newOutputStream(path, overwrite)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        call();
        super.write(bytes, offset, length);
      }

      @Override
      public void flush() throws IOException {
        call();
        super.flush();
      }

      @Override
      public void close() throws IOException {
        super.close();
        closing.close();
      }
    };
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    if (!isWatched(path)) {
      return super.newInputStream(path);
    }
    call();
    Closeable closing = opened();
    return new SeekableInputStreamWrapper(super.newInputStream(path)) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        call();
        return super.read(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        super.close();
        closing.close();
      }
    };
  }

  private Closeable opened() {
    openStreams.incrementAndGet();
    AtomicBoolean closed = new AtomicBoolean();
    return () -> {
      if (!closed.getAndSet(true)) {
        openStreams.decrementAndGet();
        call();
      }
    };
  }
}
