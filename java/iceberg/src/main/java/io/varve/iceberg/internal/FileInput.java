package io.varve.iceberg.internal;

import io.varve.RandomAccessInput;
import io.varve.internal.Source;
import java.io.IOException;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/** A file read through the table's own FileIO. */
public final class FileInput implements RandomAccessInput {
  private final InputFile file;
  private final SeekableInputStream stream;

  private FileInput(InputFile file) {
    this.file = file;
    this.stream = file.newStream();
  }

  public static Source.Opener of(InputFile file) {
    return () -> {
      FileInput input = new FileInput(file);
      // Each ranged read is a request to an object store. A plain stream can be read in pieces.
      return input.stream instanceof RangeReadable ? Source.of(input) : Source.ofSequential(input);
    };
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
}
