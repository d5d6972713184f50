package io.varve.tests.support;

import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails every test during which Varve had an internal error. Such an error falls back to stock, so
 * the answer is right, and a test that expects some fallback or failure would pass. JUnit finds
 * this class as a service.
 */
public final class InternalErrors implements AfterEachCallback, AfterAllCallback {
  /** What the message of each has in it. */
  public static final String WORDS = "internal error in Varve";

  /** The last one's message or null, which is then forgotten. */
  public static String take() {
    try {
      // The core's own tests use this module, so it can't depend on the core.
      Class<?> activity = Class.forName("io.varve.internal.host.Activity");
      return (String)
          ((AtomicReference<?>) activity.getField("INTERNAL_ERROR").get(null)).getAndSet(null);
    } catch (ClassNotFoundException withoutVarve) {
      return null;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public void afterEach(ExtensionContext test) {
    String message = take();
    if (message != null) {
      throw new AssertionError(message);
    }
  }

  @Override
  public void afterAll(ExtensionContext tests) {
    afterEach(tests);
  }
}
