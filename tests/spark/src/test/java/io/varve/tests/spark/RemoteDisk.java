package io.varve.tests.spark;

import io.varve.tests.support.ObservedDisk;
import java.io.IOException;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.TaskContext;

/** Local files under the scheme {@code remote}. It slows, watches and cuts off reads of Parquet. */
public final class RemoteDisk extends ObservedDisk {
  static final AtomicInteger OPENED = new AtomicInteger();
  static final AtomicInteger OPEN = new AtomicInteger();
  static final AtomicInteger READS = new AtomicInteger();

  /** For each read: its thread's name, its user, and whether it knew its task. */
  static final Set<String> READERS = ConcurrentHashMap.newKeySet();

  static volatile boolean cutsOff;

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    FSDataInputStream in = super.open(file, bufferSize);
    if (!file.getName().endsWith(".parquet")) {
      return in;
    }
    OPENED.incrementAndGet();
    OPEN.incrementAndGet();
    return new FSDataInputStream(
        new FSInputStream() {
          private boolean closed;

          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            READERS.add(
                Thread.currentThread().getName()
                    + " "
                    + UserGroupInformation.getCurrentUser().getUserName()
                    + " "
                    + (TaskContext.get() != null));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            if (READS.incrementAndGet() % 10 == 0 && cutsOff) {
              throw new SocketException("Connection reset");
            }
            return in.read(bytes, offset, length);
          }

          @Override
          public int read() throws IOException {
            return in.read();
          }

          @Override
          public void seek(long position) throws IOException {
            in.seek(position);
          }

          @Override
          public long getPos() throws IOException {
            return in.getPos();
          }

          @Override
          public boolean seekToNewSource(long position) {
            return false;
          }

          @Override
          public void close() throws IOException {
            OPEN.addAndGet(closed ? 0 : -1);
            closed = true;
            in.close();
          }
        });
  }
}
