package io.varve.cli.console;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Turns Ctrl-C and SIGTERM into a failure between batches, so that a write cleans up as it does
 * after any other. A shutdown hook would race with the hooks that stop Iceberg's and Hadoop's pools
 * in the middle of a commit.
 */
public final class Interruption {
  private static final AtomicBoolean REQUESTED = new AtomicBoolean();

  private Interruption() {}

  /**
   * Installs the signal handlers. The first signal then only makes {@link #check} fail, and a
   * second ends the process.
   */
  public static void catchSignals() {
    try {
      // This uses reflection, since javac's warning about sun.misc can't be suppressed.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle request =
          MethodHandles.lookup()
              .findStatic(Interruption.class, "request", MethodType.methodType(void.class));
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(request, 0, signal));
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
      }
    } catch (ReflectiveOperationException unsupported) {
      // A signal then ends the process as a crash would, which leaves every table readable.
    }
  }

  static void request() {
    if (REQUESTED.getAndSet(true)) {
      Runtime.getRuntime().halt(CommandException.INTERRUPTED);
    }
  }

  /** Fails if the user has asked to stop. */
  public static void check() {
    if (REQUESTED.get()) {
      throw new CommandException(
          CommandException.INTERRUPTED, "Interrupted. Nothing was committed.", null, null);
    }
  }
}
