package io.varve.internal.host;

import io.varve.VarveException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * A file's reader that starts as a native one. If native code fails, the stock reader takes its
 * place, from the row that was reached. If that fails too, the native failure is thrown, since it
 * names the file and the place.
 *
 * @param <R> the type of both readers
 */
public final class HandOver<R extends Closeable> implements Closeable {
  /** A function that may read storage. */
  public interface Step<A, T> {
    T apply(A argument) throws IOException;
  }

  /** Opens a reader. */
  public interface Opener<R> {
    R open() throws IOException;
  }

  private final ToLongFunction<R> position;
  private final Step<Long, R> stock;
  private final Consumer<VarveException> announce;
  private R reader;
  // The failure that caused the fallback, or null while native code is reading.
  private VarveException cause;

  /**
   * Opens the native reader, or the stock one if that fails.
   *
   * @param position gives the position in the file at which a failed native reader stopped. It is
   *     negative if no other reader can go on from there
   * @param stock opens the stock reader at such a position
   * @param announce calls {@link #announce}, or throws to forbid the fallback
   */
  public HandOver(
      Opener<R> own,
      ToLongFunction<R> position,
      Step<Long, R> stock,
      Consumer<VarveException> announce)
      throws IOException {
    this.position = position;
    this.stock = stock;
    this.announce = announce;
    try {
      reader = own.open();
    } catch (VarveException e) {
      switchToStock(e, 0);
    }
  }

  /**
   * Reports the fallback, without quoting any value from the table. It throws in strict mode, and
   * also if a checksum failed, since stock might return the corrupt bytes.
   */
  public static void announce(VarveException failure, Map<String, String> tableProperties) {
    if (failure instanceof CorruptFileException) {
      throw failure;
    }
    Notices.fallBack(Redacted.messageOf(failure), tableProperties);
  }

  /** The reader that is in use. */
  public R reader() {
    return reader;
  }

  /** Applies a step to the reader. If native code fails in it, the stock reader repeats it. */
  public <T> T read(Step<R, T> step) throws IOException {
    if (cause == null) {
      try {
        return step.apply(reader);
      } catch (VarveException e) {
        R failed = reader;
        switchToStock(e, position.applyAsLong(failed));
        failed.close();
      }
    }
    try {
      return step.apply(reader);
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
      throw cause;
    }
  }

  private void switchToStock(VarveException failure, long from) {
    if (from < 0) {
      throw failure;
    }
    announce.accept(failure);
    try {
      reader = stock.apply(from);
      cause = failure;
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
      throw failure;
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
