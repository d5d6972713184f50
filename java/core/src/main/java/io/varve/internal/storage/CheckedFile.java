package io.varve.internal.storage;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.ChecksumException;

/**
 * A local file that is checked against Hadoop's {@code .crc} file beside it. Hadoop's own stream
 * would copy every byte through the heap twice.
 */
final class CheckedFile extends LocalFile {
  private static final int MAGIC = 0x63726300;
  private static final int HEADER_BYTES = 8;

  private final int chunkBytes;

  private final FileChannel sums;

  private CheckedFile(Path path, Path sumsPath, int chunkBytes) throws IOException {
    super(path);
    this.chunkBytes = chunkBytes;
    try {
      this.sums = FileChannel.open(sumsPath);
    } catch (IOException e) {
      data.close();
      throw e;
    }
  }

  /**
   * Opens a file with its checksum file. Like Hadoop, this ignores a checksum file whose header it
   * doesn't recognize.
   */
  static Source open(Path path, Path sums) throws IOException {
    ByteBuffer header;
    try (InputStream in = Files.newInputStream(sums)) {
      header = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
    }
    return header.limit() == HEADER_BYTES && header.getInt(0) == MAGIC && header.getInt(4) > 0
        ? new CheckedFile(path, sums, header.getInt(4))
        : new LocalFile(path);
  }

  @Override
  protected void fill(long position, ByteBuffer target) throws IOException {
    countRequest(target.remaining());
    long end = position + target.remaining();
    long first = position / chunkBytes;
    int chunks = (int) ((end + chunkBytes - 1) / chunkBytes - first);
    long start = first * chunkBytes;
    // The sums are of whole chunks, so the bytes on both sides of the range are read too.
    ByteBuffer before = ByteBuffer.allocate((int) (position - start));
    ByteBuffer after =
        ByteBuffer.allocate(
            (int) Math.max(0, Math.min(length(), start + (long) chunks * chunkBytes) - end));
    ByteBuffer[] parts = {before, target, after};
    readFully(data, start, parts);
    ByteBuffer expected = ByteBuffer.allocate(chunks * Integer.BYTES);
    try {
      readFully(sums, HEADER_BYTES + first * Integer.BYTES, expected);
    } catch (EOFException e) {
      throw new ChecksumException("The .crc file of " + name() + " is too short for it", position);
    }
    CRC32 sum = new CRC32();
    for (int chunk = 0; chunk < chunks; chunk++) {
      sum.reset();
      int left = chunkBytes;
      for (ByteBuffer part : parts) {
        int count = Math.min(left, part.capacity() - part.position());
        sum.update(part.limit(part.position() + count));
        left -= count;
      }
      if ((int) sum.getValue() != expected.getInt()) {
        long at = start + (long) chunk * chunkBytes;
        throw new ChecksumException(
            "Checksum error: " + name() + " differs from its .crc file at byte " + at, at);
      }
    }
  }

  /** Fills the buffers, and rewinds them. */
  private static void readFully(FileChannel file, long position, ByteBuffer... buffers)
      throws IOException {
    file.position(position);
    for (ByteBuffer buffer : buffers) {
      while (buffer.hasRemaining()) {
        if (file.read(buffers) < 0) {
          throw new EOFException();
        }
      }
    }
    for (ByteBuffer buffer : buffers) {
      buffer.rewind();
    }
  }

  @Override
  public void close() throws IOException {
    try (sums) {
      data.close();
    }
  }
}
