package io.varve.internal.storage;

import io.varve.RandomAccessInput;
import io.varve.internal.host.IoThreads;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Opens files in Hadoop's file systems. Only hosts that have Hadoop load this class. */
public final class HadoopFiles {
  private HadoopFiles() {}

  /**
   * Whether a file system does nothing but read the local disk. A user's subclass may do more, so
   * only Hadoop's own classes count.
   */
  public static boolean isLocal(FileSystem system) {
    return (system instanceof LocalFileSystem || system instanceof RawLocalFileSystem)
        && system.getClass().getName().startsWith("org.apache.hadoop.");
  }

  /**
   * Returns an opener for a file that may be overwritten. It takes no length or time from a
   * directory listing, which could be stale.
   */
  public static Source.Opener of(FileSystem system, org.apache.hadoop.fs.Path file) {
    return isLocal(system) ? ahead -> openLocal(system, file) : new Remote(system, file);
  }

  private record Remote(FileSystem system, org.apache.hadoop.fs.Path file)
      implements Source.Opener {
    @Override
    public boolean isRemote() {
      return true;
    }

    /**
     * Fetches the file's current status, which identifies it in the caches and is passed to each
     * stream that is opened.
     */
    @Override
    public Source open(ReadAhead ahead) throws IOException {
      FileStatus status = system.getFileStatus(file);
      String tag = status instanceof EtagSource tagged ? tagged.getEtag() : null;
      Long modified =
          status.getModificationTime() > 0 || tag != null ? status.getModificationTime() : null;
      RemoteFile.Connector connector = () -> connect(status);
      return RemoteSource.open(connector.connect(), connector, modified, ahead)
          .identifiedAlsoBy(tag);
    }

    private RandomAccessInput connect(FileStatus status) throws IOException {
      // FilterFileSystem.openFile bypasses a subclass's own open method, so that is called
      // directly.
      FSDataInputStream stream =
          system instanceof FilterFileSystem
              ? system.open(file)
              : IoThreads.await(
                  system
                      .openFile(file)
                      .withFileStatus(status)
                      .opt("fs.option.openfile.read.policy", "vector, random")
                      .build());
      return new Positioned(stream, stream, status.getLen(), file.toString());
    }
  }

  /**
   * Reads through the Hadoop stream that a table format's stream wraps. Returns null if {@code
   * inner} is not a Hadoop stream.
   */
  public static RandomAccessInput within(Closeable stream, Object inner, long length, String name) {
    return inner instanceof FSDataInputStream hadoop
        ? new Positioned(hadoop, stream, length, name)
        : null;
  }

  private static Source openLocal(FileSystem system, org.apache.hadoop.fs.Path file)
      throws IOException {
    try {
      Path path = Path.of(system.makeQualified(file).toUri().getPath());
      Path sums = path.resolveSibling("." + path.getFileName() + ".crc");
      boolean verifies =
          system instanceof LocalFileSystem
              && system.getConf().getBoolean("fs.file.checksum.verify", true);
      return verifies && Files.exists(sums) ? CheckedFile.open(path, sums) : new LocalFile(path);
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException("File " + file + " does not exist");
    }
  }

  private record Positioned(FSDataInputStream stream, Closeable owner, long length, String name)
      implements RandomAccessInput {
    /**
     * S3A's vectored reads and HDFS's positioned reads run in parallel. Other streams serialize
     * their reads.
     */
    @Override
    public boolean isConcurrent() {
      return isVectored() || stream.hasCapability("in:preadbytebuffer");
    }

    private boolean isVectored() {
      return stream.hasCapability("in:readvectored");
    }

    @Override
    public void readFully(long position, byte[] buffer, int count) throws IOException {
      if (isVectored()) {
        FileRange range = FileRange.createFileRange(position, count);
        stream.readVectored(List.of(range), ByteBuffer::allocate);
        IoThreads.await(range.getData()).get(buffer, 0, count);
      } else {
        stream.readFully(position, buffer, 0, count);
      }
    }

    @Override
    public void close() throws IOException {
      owner.close();
    }
  }
}
