package io.varve.internal.jni;

import io.varve.internal.host.Closing;
import io.varve.internal.host.MemoryMeter;
import java.lang.ref.Cleaner;

/**
 * Owns a native object. If the handle is never closed, the object is freed after garbage
 * collection, but a writer is not finished.
 */
public final class Handle implements AutoCloseable {

  private final long id;
  private final Cleaner.Cleanable cleanable;

  public Handle(long id) {
    this.id = id;
    Runnable uncount =
        MemoryMeter.add(MemoryMeter.Kind.NATIVE, () -> Native.command("memoryOf", id, Long.class));
    this.cleanable =
        Closing.CLEANER.register(
            this,
            () -> {
              uncount.run();
              Native.free(id);
            });
  }

  /**
   * The number by which native code looks the object up. It is refused once the handle is closed.
   */
  public long id() {
    return id;
  }

  @Override
  public void close() {
    cleanable.clean();
  }
}
