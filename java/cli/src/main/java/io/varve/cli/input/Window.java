package io.varve.cli.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * A sliding window over a stream's bytes. It reads blocks on demand, as far as the caller looks.
 */
final class Window implements AutoCloseable {
  static final int END = -1;

  /**
   * The limit on a record is twice the largest Variant, since JSON text can be longer than its
   * encoded value.
   */
  static final int MAX_BYTES = 256 << 20;

  // A block is small enough to stay in the processor's cache between the read, the search and the
  // copy.
  private static final int BLOCK_BYTES = 256 << 10;
  private static final BufferAllocator ALLOCATOR = Memory.newAllocator();
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final long NEWLINES = '\n' * LOW_BITS;

  private final InputStream in;
  private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  // What doesn't fit the block is kept outside the heap, which may be smaller than a record.
  private ArrowBuf large;
  private ByteBuffer bytes = block;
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
    return bytes.get(start + offset) & 0xFF;
  }

  /** The offset of the next newline, or of the end. It searches eight bytes at a time. */
  int lineEnd(int from) throws IOException {
    int offset = from;
    do {
      int i = start + offset;
      for (; i <= limit - Long.BYTES; i += Long.BYTES) {
        long zeroAtNewline = bytes.getLong(i) ^ NEWLINES;
        long found = (zeroAtNewline - LOW_BITS) & ~zeroAtNewline & HIGH_BITS;
        if (found != 0) {
          return i - start + Long.numberOfTrailingZeros(found) / Byte.SIZE;
        }
      }
      for (; i < limit; i++) {
        if (bytes.get(i) == '\n') {
          return i - start;
        }
      }
      offset = limit - start;
    } while (readMore());
    return offset;
  }

  /**
   * Counts the newlines in the window's first {@code length} bytes, which must have been read
   * already.
   */
  int countNewlines(int length) {
    int count = 0;
    for (int i = start; i < start + length; i++) {
      count += bytes.get(i) == '\n' ? 1 : 0;
    }
    return count;
  }

  void advance(int length) {
    start += length;
    if (large != null && limit - start < BLOCK_BYTES) {
      moveTo(null);
    }
  }

  /**
   * Returns a view of the window's first bytes, which is valid until the window reads more or
   * advances.
   */
  ByteBuffer first(int length) {
    return bytes.slice(start, length);
  }

  private boolean readMore() throws IOException {
    if (ended) {
      return false;
    }
    if (start > 0) {
      bytes.put(0, bytes, start, limit - start);
      limit -= start;
      start = 0;
    }
    if (limit == MAX_BYTES) {
      throw new IOException("the record is over 256 MiB long, and a Variant holds 128 MiB");
    } else if (limit == bytes.capacity()) {
      moveTo(ALLOCATOR.buffer(Math.min(MAX_BYTES, limit + Math.max(limit / 4, BLOCK_BYTES))));
    }
    int room = Math.min(BLOCK_BYTES, bytes.capacity() - limit);
    int read = in.read(block.array(), large == null ? limit : 0, room);
    ended = read < 0;
    if (large != null && !ended) {
      bytes.put(limit, block.array(), 0, read);
    }
    limit += Math.max(read, 0);
    return !ended;
  }

  /**
   * Moves the window's bytes to an off-heap buffer, or back to the heap block if {@code target} is
   * null.
   */
  private void moveTo(ArrowBuf target) {
    ByteBuffer moved =
        target == null
            ? block
            : target.nioBuffer(0, (int) target.capacity()).order(ByteOrder.LITTLE_ENDIAN);
    moved.put(0, bytes, start, limit - start);
    close();
    large = target;
    bytes = moved;
    limit -= start;
    start = 0;
  }

  @Override
  public void close() {
    if (large != null) {
      large.close();
      large = null;
    }
  }
}
