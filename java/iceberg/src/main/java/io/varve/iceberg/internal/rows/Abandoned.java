package io.varve.iceberg.internal.rows;

import java.lang.ref.Cleaner;

/** Iceberg's own readers and writers hold only heap, so callers get away with not closing them. */
final class Abandoned {
  static final Cleaner CLEANER = Cleaner.create();

  private Abandoned() {}
}
