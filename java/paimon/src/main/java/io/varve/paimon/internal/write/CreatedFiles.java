package io.varve.paimon.internal.write;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.utils.ExceptionUtils;

/**
 * Notes each file that is created through a {@link FileIO}. Paimon's own clean-up misses some, such
 * as those of the partitions that were finished before another failed.
 */
final class CreatedFiles {
  private final FileIO io;
  private final Queue<Path> paths = new ConcurrentLinkedQueue<>();

  CreatedFiles(FileIO io) {
    this.io = io;
  }

  /**
   * Returns a FileIO that records each file it creates. It is a dynamic proxy, so that methods that
   * Paimon adds in later versions pass through too.
   */
  FileIO watched() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("newOutputStream")) {
            paths.add((Path) arguments[0]);
          }
          try {
            return method.invoke(io, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (FileIO)
        Proxy.newProxyInstance(
            FileIO.class.getClassLoader(), new Class<?>[] {FileIO.class}, handler);
  }

  /**
   * Deletes every recorded file. It tries them all before it throws the first failure, and another
   * call retries those that failed.
   */
  void delete() throws IOException {
    IOException failure = null;
    for (Iterator<Path> left = paths.iterator(); left.hasNext(); ) {
      try {
        io.delete(left.next(), false);
        left.remove();
      } catch (IOException e) {
        failure = ExceptionUtils.firstOrSuppressed(e, failure);
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
