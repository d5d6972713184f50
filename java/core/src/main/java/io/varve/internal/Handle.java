package io.varve.internal;

import java.lang.ref.Cleaner;

/** Owns a native object. An abandoned one is freed, never finished. */
final class Handle implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long id;
  private final Cleaner.Cleanable cleanable;

  Handle(long id) {
    this.id = id;
    this.cleanable = CLEANER.register(this, () -> Native.free(id));
  }

  /** Native code refuses the id once the handle is closed. */
  long id() {
    return id;
  }

  @Override
  public void close() {
    cleanable.clean();
  }
}
