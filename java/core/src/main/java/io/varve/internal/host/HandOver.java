package io.varve.internal.host;

import io.varve.VarveException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;

/**
 * A file's reader that starts as a native one. If native code fails, the stock reader takes its
 * place, from the row that was reached.
 *
 * @param <R> the type of both readers
 */
public final class HandOver<R extends Closeable> implements Closeable {
  /** A function that may read storage. */
  public interface Step<A, T> {
    T apply(A argument) throws IOException;
  }

  /** Whose error is thrown if both readers fail. The other is attached to it as suppressed. */
  public enum ErrorOf {
    /** The native error names the file and the place. */
    VARVE,
    /** A host may promise its callers the class of an error. */
    STOCK
  }

  /** Opens a reader. */
  public interface Opener<R> {
    R open() throws IOException;
  }

  private final ToLongBiFunction<R, VarveException> position;
  private final Step<Long, R> stock;
  private final Consumer<VarveException> announce;
  private final ErrorOf errorOf;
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
      ToLongBiFunction<R, VarveException> position,
      Step<Long, R> stock,
      Consumer<VarveException> announce,
      ErrorOf errorOf)
      throws IOException {
    this.position = position;
    this.stock = stock;
    this.announce = announce;
    this.errorOf = errorOf;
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
        switchToStock(e, position.applyAsLong(failed, e));
        failed.close();
      }
    }
    try {
      return step.apply(reader);
    } catch (RuntimeException e) {
      throw bothFailed(e);
    }
  }

  private void switchToStock(VarveException failure, long from) throws IOException {
    if (from < 0) {
      throw failure;
    }
    announce.accept(failure);
    cause = failure;
    try {
      reader = stock.apply(from);
    } catch (IOException e) {
      throw bothFailed(e);
    } catch (RuntimeException e) {
      throw bothFailed(e);
    }
  }

  private <E extends Exception> E bothFailed(E ofStock) {
    if (errorOf == ErrorOf.VARVE) {
      cause.addSuppressed(ofStock);
      throw cause;
    }
    ofStock.addSuppressed(new VarveException(Redacted.messageOf(cause)));
    return ofStock;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
