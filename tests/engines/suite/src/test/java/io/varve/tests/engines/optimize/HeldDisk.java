package io.varve.tests.engines.optimize;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Local files whose calls pass through {@link Steps}. As in HDFS, a rename replaces no file. */
public final class HeldDisk extends RawLocalFileSystem {
  /** The setting that is true for the command's files, and not for those of the other writer. */
  static final String WATCHED = "held.watched";

  // Hadoop makes the instances.
  static volatile Steps steps = new Steps();

  private URI uri;
  private boolean isWatched;

  @Override
  public void initialize(URI name, Configuration settings) throws IOException {
    uri = URI.create(name.getScheme() + ":///");
    isWatched = settings.getBoolean(WATCHED, false);
    super.initialize(name, settings);
  }

  /** Hadoop's constructor asks for it before there is one. */
  @Override
  public URI getUri() {
    return uri == null ? super.getUri() : uri;
  }

  private void note(Steps.Call call, Path file) throws IOException {
    if (isWatched) {
      steps.note(call, file.toUri().getPath());
    }
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    note(Steps.Call.OPEN, file);
    return super.open(file, bufferSize);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    note(Steps.Call.RENAME, to);
    boolean renamed = !exists(to) && super.rename(from, to);
    note(Steps.Call.RENAMED, to);
    return renamed;
  }

  /** Hadoop would start a process for each file. */
  @Override
  public void setPermission(Path file, FsPermission permission) {}

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, FsPermission permission) throws IOException {
    note(Steps.Call.CREATE, file);
    return new FilterOutputStream(super.createOutputStreamWithMode(file, append, permission)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        note(Steps.Call.CLOSE, file);
      }
    };
  }
}
