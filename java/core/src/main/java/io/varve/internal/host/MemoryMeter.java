package io.varve.internal.host;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Adds up the memory of everything that one unit of an engine's work, such as a Spark task, has
 * open.
 */
public final class MemoryMeter {
  // The meter is inherited, so that threads which the task starts count towards it too.
  private static final InheritableThreadLocal<MemoryMeter> CURRENT = new InheritableThreadLocal<>();

  /** Whether memory is on the JVM's heap or was allocated by native code. */
  public enum Kind {
    HEAP,
    NATIVE
  }

  private final Map<LongSupplier, Kind> parts = new ConcurrentHashMap<>();

  private MemoryMeter() {}

  /** Starts a meter for what this thread opens from now on. */
  public static void start() {
    CURRENT.set(new MemoryMeter());
  }

  /** The bytes on this thread's meter, or 0 if the thread has no meter. */
  public static long bytes(Kind kind) {
    MemoryMeter meter = CURRENT.get();
    return meter == null
        ? 0
        : meter.parts.entrySet().stream()
            .filter(part -> part.getValue() == kind)
            .mapToLong(part -> part.getKey().getAsLong())
            .sum();
  }

  /** Adds a user of memory to this thread's meter, and returns an action that removes it again. */
  public static Runnable add(Kind kind, LongSupplier part) {
    MemoryMeter meter = CURRENT.get();
    if (meter == null) {
      return () -> {};
    }
    meter.parts.put(part, kind);
    return () -> meter.parts.remove(part);
  }
}
