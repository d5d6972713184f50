package io.varve.internal.host;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.security.auth.Subject;

/**
 * Makes the I/O thread pool of one reader or writer. No thread is shared between two of them, so
 * each thread has its owner's credentials, class loader and inherited thread-locals.
 */
public final class IoThreads {
  private static final long IDLE_SECONDS = 1;

  private static volatile Supplier<Runnable> hostContext = () -> () -> {};

  private IoThreads() {}

  /**
   * Lets an engine pass its own context on to I/O threads. {@code capture} runs on the thread that
   * creates a pool, and each I/O thread runs its result before any work.
   */
  public static void setHostContext(Supplier<Runnable> capture) {
    hostContext = capture;
  }

  /**
   * Returns a pool whose threads have the calling thread's context. They start on demand, and end
   * when idle.
   */
  public static ExecutorService pool(int threads) {
    Runnable enter = hostContext.get();
    UnaryOperator<Runnable> asOwner = withSubject();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work ->
                new IoThread(
                    asOwner.apply(
                        () -> {
                          enter.run();
                          work.run();
                        })));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  public static boolean isIoThread() {
    return Thread.currentThread() instanceof IoThread;
  }

  /** Waits for the result of work on an I/O thread, and rethrows what that work threw. */
  public static <T> T await(Future<T> result) throws IOException {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for storage");
    } catch (ExecutionException e) {
      throw original(e);
    }
  }

  /**
   * Unwraps an exception. It throws the cause if that is unchecked, and otherwise returns it for
   * the caller to throw.
   */
  public static IOException original(Exception wrapper) {
    if (wrapper.getCause() instanceof RuntimeException unchecked) {
      throw unchecked;
    } else if (wrapper.getCause() instanceof Error error) {
      throw error;
    }
    return wrapper.getCause() instanceof IOException io ? io : new IOException(wrapper.getCause());
  }

  /** Since Java 23 a new thread doesn't inherit the subject, which holds Kerberos tickets. */
  private static UnaryOperator<Runnable> withSubject() {
    if (Runtime.version().feature() < 23) {
      return UnaryOperator.identity();
    }
    Object subject = callSubject("current", List.of());
    return work ->
        () ->
            callSubject(
                "callAs",
                List.of(Subject.class, Callable.class),
                subject,
                Executors.callable(work));
  }

  private static Object callSubject(String name, List<Class<?>> types, Object... arguments) {
    try {
      return Subject.class.getMethod(name, types.toArray(Class<?>[]::new)).invoke(null, arguments);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static final class IoThread extends Thread {
    IoThread(Runnable work) {
      super(work, "varve-storage");
      setDaemon(true);
    }
  }
}
