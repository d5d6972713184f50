package io.varve.spark.internal.scan;

import io.varve.RandomAccessInput;
import io.varve.internal.Source;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** A plain Parquet file in any of Hadoop's file systems. */
record HadoopInput(FSDataInputStream stream, long length, String name)
    implements RandomAccessInput {
  /** A local file is read straight into native memory. */
  static Source open(PartitionedFile file, Supplier<Configuration> configuration)
      throws IOException {
    URI uri = file.pathUri();
    if ("file".equals(uri.getScheme())) {
      try {
        return Source.of(Path.of(uri.getPath()));
      } catch (NoSuchFileException e) {
        throw new FileNotFoundException("File " + uri + " does not exist");
      }
    }
    FSDataInputStream stream = file.toPath().getFileSystem(configuration.get()).open(file.toPath());
    return Source.of(new HadoopInput(stream, file.fileSize(), uri.toString()));
  }

  @Override
  public void readFully(long position, byte[] buffer, int count) throws IOException {
    stream.readFully(position, buffer, 0, count);
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
