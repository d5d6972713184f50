package io.varve.iceberg.internal.host;

import io.varve.RandomAccessInput;
import io.varve.internal.storage.HadoopFiles;
import io.varve.internal.storage.RemoteFile;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.DelegatingInputStream;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/** A file read through the table's own FileIO. */
public final class FileInput implements RandomAccessInput {
  private static final String HADOOP_FILE = "org.apache.iceberg.hadoop.HadoopInputFile";
  private static final String LOCAL_FILE = "org.apache.iceberg.Files$LocalInputFile";

  private final InputFile file;
  private final SeekableInputStream stream;

  private FileInput(InputFile file, SeekableInputStream stream) {
    this.file = file;
    this.stream = stream;
  }

  /**
   * Returns an opener for a file. A missing local file goes through Iceberg's own stream, so that
   * Iceberg reports the error.
   */
  public static Source.Opener of(InputFile file) {
    if (!isLocal(file) || !file.exists()) {
      return new RemoteFile(() -> connect(file));
    }
    return isOfHadoop(file) ? OfHadoop.local(file) : Source.of(Path.of(file.location()));
  }

  /**
   * Whether a file is a plain one on the local disk. Only Iceberg's exact classes count, since a
   * subclass or a wrapper may do more than read the file.
   */
  public static boolean isLocal(InputFile file) {
    return isOfHadoop(file) ? OfHadoop.isLocal(file) : file.getClass().getName().equals(LOCAL_FILE);
  }

  private static boolean isOfHadoop(InputFile file) {
    return file.getClass().getName().equals(HADOOP_FILE);
  }

  private static RandomAccessInput connect(InputFile file) {
    long length = file.getLength();
    SeekableInputStream stream = file.newStream();
    RandomAccessInput inner =
        isOfHadoop(file) && stream instanceof DelegatingInputStream outer
            ? HadoopFiles.within(stream, outer.getDelegate(), length, file.location())
            : null;
    return inner != null ? inner : new FileInput(file, stream);
  }

  @Override
  public long length() {
    return file.getLength();
  }

  @Override
  public void readFully(long position, byte[] buffer, int length) throws IOException {
    if (stream instanceof RangeReadable ranges) {
      ranges.readFully(position, buffer, 0, length);
    } else {
      stream.seek(position);
      IOUtil.readFully(stream, buffer, 0, length);
    }
  }

  @Override
  public String name() {
    return file.location();
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  /** Keeps references to Hadoop in a class of their own, since Iceberg can run without Hadoop. */
  private static final class OfHadoop {
    static boolean isLocal(InputFile file) {
      return HadoopFiles.isLocal(((HadoopInputFile) file).getFileSystem());
    }

    static Source.Opener local(InputFile file) {
      HadoopInputFile hadoop = (HadoopInputFile) file;
      return HadoopFiles.of(hadoop.getFileSystem(), hadoop.getPath());
    }
  }
}
