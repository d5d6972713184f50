package io.varve.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** A growing buffer of UTF-8 that copies bytes straight from Arrow's memory. */
final class ByteSink {
  private static final int PIECE_BYTES = 64 << 10;

  private final OutputStream out;
  private byte[] bytes = new byte[64];
  private int size;

  /**
   * Creates a buffer that flushes to {@code out} in chunks, or that keeps all its bytes if {@code
   * out} is null.
   */
  ByteSink(OutputStream out) {
    this.out = out;
  }

  void add(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  void add(byte[] more) {
    reserve(more.length);
    System.arraycopy(more, 0, bytes, size, more.length);
    size += more.length;
  }

  void add(ArrowBuf source, long offset, int length) {
    for (int done = 0; done < length; done += PIECE_BYTES) {
      int count = Math.min(PIECE_BYTES, length - done);
      reserve(count);
      source.getBytes(offset + done, bytes, size, count);
      size += count;
    }
  }

  private void reserve(int length) {
    if (out != null && size >= PIECE_BYTES) {
      flush();
    }
    if (bytes.length - size < length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length));
    }
  }

  void flush() {
    try {
      out.write(bytes, 0, size);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    size = 0;
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, UTF_8);
  }
}
