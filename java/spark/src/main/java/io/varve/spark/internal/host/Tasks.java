package io.varve.spark.internal.host;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.util.TaskCompletionListener;

/** Ties resources to the running Spark task. */
public final class Tasks {
  private Tasks() {}

  /** Closes a resource when this thread's task ends, fails or is cancelled. */
  public static void closeAtEnd(Closeable resource) {
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.addTaskCompletionListener(
          (TaskCompletionListener)
              ended -> {
                try {
                  resource.close();
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    }
  }

  /** Returns what makes another thread part of this thread's task, with its session's settings. */
  public static Runnable captureContext() {
    TaskContext task = TaskContext.get();
    return () -> TaskContext$.MODULE$.setTaskContext(task);
  }
}
