package io.varve.paimon.internal.host;

import io.varve.RandomAccessInput;
import io.varve.internal.storage.HadoopFiles;
import io.varve.internal.storage.RemoteFile;
import io.varve.internal.storage.Source;
import java.io.IOException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.VectoredReadable;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.utils.IOUtils;

/** Opens a table's files for native reads, through the table's own {@link FileIO}. */
public final class FileSources {
  private FileSources() {}

  public static Source.Opener of(FileIO io, Path path, long length) {
    if (isLocal(io)) {
      return Source.of(((LocalFileIO) io).toFile(path).toPath());
    }
    return new RemoteFile(
        () -> {
          SeekableInputStream in = io.newInputStream(path);
          // HadoopFiles can't be loaded where Hadoop is absent.
          Object hadoop = PaimonInternals.hadoopStream(in);
          RandomAccessInput inner =
              hadoop == null ? null : HadoopFiles.within(in, hadoop, length, path.toString());
          return inner != null ? inner : new StreamInput(in, path.toString(), length);
        });
  }

  /**
   * Whether the FileIO is exactly Paimon's local one. A subclass doesn't count, since it may do
   * more than read the file.
   */
  public static boolean isLocal(FileIO io) {
    return io.getClass() == LocalFileIO.class;
  }

  private record StreamInput(SeekableInputStream in, String name, long length)
      implements RandomAccessInput {
    @Override
    public boolean isConcurrent() {
      return in instanceof VectoredReadable;
    }

    @Override
    public void readFully(long position, byte[] buffer, int count) throws IOException {
      if (in instanceof VectoredReadable positioned) {
        positioned.preadFully(position, buffer, 0, count);
      } else {
        in.seek(position);
        IOUtils.readFully(in, buffer, 0, count);
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
