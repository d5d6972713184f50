package io.varve.tests.support;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local files under any scheme, for tests that watch, delay or fail the calls to them. */
public class ObservedDisk extends RawLocalFileSystem {
  /** A rename is noted before and after, since its reply can be lost when it has happened. */
  public enum Call {
    OPEN,
    CREATE,
    WRITE,
    CLOSE,
    RENAME,
    RENAMED
  }

  private URI uri;

  @Override
  public void initialize(URI name, Configuration settings) throws IOException {
    uri = URI.create(name.getScheme() + ":///");
    super.initialize(name, settings);
  }

  /** Hadoop's constructor asks for it before there is one. */
  @Override
  public URI getUri() {
    return uri == null ? super.getUri() : uri;
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }

  /** Is told of each call, and may throw to fail it. */
  protected void note(Call call, Path file) throws IOException {}

  /** Whether a rename may replace a file, which it can't in HDFS. */
  protected boolean renameReplaces() {
    return true;
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    note(Call.OPEN, file);
    return super.open(file, bufferSize);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    note(Call.RENAME, to);
    boolean renamed = (renameReplaces() || !exists(to)) && super.rename(from, to);
    note(Call.RENAMED, to);
    return renamed;
  }

  /** Hadoop would start a process for each file. */
  @Override
  public void setPermission(Path file, FsPermission permission) {}

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, FsPermission permission) throws IOException {
    note(Call.CREATE, file);
    return new FilterOutputStream(super.createOutputStreamWithMode(file, append, permission)) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        note(Call.WRITE, file);
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
        note(Call.CLOSE, file);
      }
    };
  }
}
