package io.varve.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** A growing run of UTF-8 that takes bytes straight from Arrow's memory. */
final class ByteSink {
  private byte[] bytes = new byte[64];
  private int size;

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
    reserve(length);
    source.getBytes(offset, bytes, size, length);
    size += length;
  }

  private void reserve(int length) {
    if (bytes.length - size < length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length));
    }
  }

  int size() {
    return size;
  }

  void drainTo(OutputStream out) throws IOException {
    out.write(bytes, 0, size);
    size = 0;
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, UTF_8);
  }
}
