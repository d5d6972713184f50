package io.varve.cli.input;

import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Memory outside the heap for a load's text. */
public final class Memory {
  private Memory() {}

  /**
   * Returns an allocator that rounds sizes up to 64 bytes. Arrow's default rounds up to a power of
   * two, which can double a large record.
   */
  public static BufferAllocator newAllocator() {
    return new RootAllocator(AllocationListener.NOOP, Long.MAX_VALUE, size -> (size + 63) & -64);
  }
}
