package io.varve.internal.host;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;

/** Counts the native work of this class loader, so that a test can prove that it was done. */
public final class Activity {
  public static final LongAdder FILES_WRITTEN = new LongAdder();
  public static final LongAdder ROWS_WRITTEN = new LongAdder();
  public static final LongAdder FILES_READ = new LongAdder();
  public static final LongAdder ROWS_READ = new LongAdder();
  public static final LongAdder ROWS_TRANSFORMED = new LongAdder();

  public static final LongAdder TEXTS_PARSED_IN_WRITER = new LongAdder();
  public static final LongAdder ROWS_COPIED = new LongAdder();

  /**
   * The message of the last internal error. Tests check it, so that they fail even if a fallback to
   * stock hid the error.
   */
  public static final AtomicReference<String> INTERNAL_ERROR = new AtomicReference<>();

  private Activity() {}
}
