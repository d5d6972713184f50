package io.varve.paimon.internal;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** The allocator of the batches that pass between Paimon's rows and native code. */
public final class ArrowMemory {
  static final BufferAllocator ALLOCATOR = new RootAllocator();

  private ArrowMemory() {}

  public static long allocatedBytes() {
    return ALLOCATOR.getAllocatedMemory();
  }
}
