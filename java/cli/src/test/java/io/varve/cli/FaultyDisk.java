package io.varve.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Local files under the scheme {@code faulty}, where one chosen call fails, whatever its file. */
public final class FaultyDisk extends RawLocalFileSystem {
  static final String FAULT = "injected fault";

  private static final AtomicInteger CALLS_LEFT = new AtomicInteger(-1);

  /** Counts from 0. A negative number fails none. */
  static void failCall(int call) {
    CALLS_LEFT.set(call);
  }

  static boolean hasFailed() {
    return CALLS_LEFT.get() < 0;
  }

  private static void call() throws IOException {
    if (CALLS_LEFT.getAndDecrement() == 0) {
      throw new IOException(FAULT);
    }
  }

  @Override
  public URI getUri() {
    return URI.create("faulty:///");
  }

  @Override
  public String getScheme() {
    return "faulty";
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    call();
    return super.open(file, bufferSize);
  }

  /** A rename commits, and its reply can be lost after it has happened. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    call();
    boolean renamed = super.rename(from, to);
    call();
    return renamed;
  }

  /** Hadoop would start a process for each file. */
  @Override
  public void setPermission(Path file, FsPermission permission) {}

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, FsPermission permission) throws IOException {
    call();
    return new FilterOutputStream(super.createOutputStreamWithMode(file, append, permission)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        call();
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        call();
      }
    };
  }
}
