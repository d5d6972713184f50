package io.varve.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The bytes of a stream from a moving start, read in blocks as far as they are looked at. */
final class Window {
  static final int END = -1;

  /** Twice the largest Variant, since text can be longer than its value. */
  static final int MAX_BYTES = 256 << 20;

  // Small enough to stay in the processor's cache between the read, the search and the copy.
  private static final int BLOCK_BYTES = 256 << 10;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final long NEWLINES = '\n' * LOW_BITS;

  private final InputStream in;
  private byte[] bytes = new byte[BLOCK_BYTES];
  private int start;
  private int limit;
  private boolean ended;

  Window(InputStream in) {
    this.in = in;
  }

  /** The byte at an offset from the start, or {@link #END}. */
  int at(int offset) throws IOException {
    while (start + offset >= limit) {
      if (!readMore()) {
        return END;
      }
    }
    return bytes[start + offset] & 0xFF;
  }

  /** The offset of the next newline, or of the end. It searches eight bytes at a time. */
  int lineEnd(int from) throws IOException {
    int offset = from;
    do {
      int i = start + offset;
      for (; i <= limit - Long.BYTES; i += Long.BYTES) {
        long zeroAtNewline = (long) WORDS.get(bytes, i) ^ NEWLINES;
        long found = (zeroAtNewline - LOW_BITS) & ~zeroAtNewline & HIGH_BITS;
        if (found != 0) {
          return i - start + Long.numberOfTrailingZeros(found) / Byte.SIZE;
        }
      }
      for (; i < limit; i++) {
        if (bytes[i] == '\n') {
          return i - start;
        }
      }
      offset = limit - start;
    } while (readMore());
    return offset;
  }

  /** The newlines among the first bytes, which have been looked at. */
  int countNewlines(int length) {
    int count = 0;
    for (int i = start; i < start + length; i++) {
      count += bytes[i] == '\n' ? 1 : 0;
    }
    return count;
  }

  void advance(int length) {
    start += length;
  }

  /** The array that holds the window, until more is looked at. */
  byte[] array() {
    return bytes;
  }

  int arrayOffset() {
    return start;
  }

  private boolean readMore() throws IOException {
    if (ended) {
      return false;
    }
    if (start > 0) {
      System.arraycopy(bytes, start, bytes, 0, limit - start);
      limit -= start;
      start = 0;
    }
    if (limit == MAX_BYTES) {
      throw new IOException("the record is over 256 MiB long, and a Variant holds 128 MiB");
    } else if (limit == bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * limit);
    }
    int read = in.read(bytes, limit, Math.min(BLOCK_BYTES, bytes.length - limit));
    ended = read < 0;
    limit += Math.max(read, 0);
    return !ended;
  }
}
