package io.varve.internal.scan;

import io.varve.BadRowException;
import io.varve.ReadProfile;
import io.varve.VarveException;
import io.varve.internal.host.HandOver;
import io.varve.internal.model.Mode;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * A task that reads a file natively and, if native code fails, continues with the stock reader from
 * the same row.
 *
 * @param stock makes a task that reads the same rows with the stock reader, starting at a given
 *     position in the file
 * @param properties the table's properties
 */
public record GuardedTask(
    ScanTask own, LongFunction<ScanTask> stock, Map<String, String> properties)
    implements ScanTask {
  /** The profile of one file that stock took over. */
  public static final ReadProfile LEFT_TO_STOCK =
      ReadProfile.of(Map.of(ReadProfile.Counter.FILES_LEFT_TO_STOCK, 1L));

  @Override
  public BatchStream open(PreparedScan scan) throws IOException {
    return new Guard(scan);
  }

  @Override
  public boolean opensAhead() {
    return own.opensAhead();
  }

  private final class Guard implements BatchStream {
    private final PreparedScan scan;
    private BatchStream current;
    private ReadProfile before = ReadProfile.of(Map.of());
    // The native failure that caused the fallback, or null while native code is reading.
    private VarveException cause;

    Guard(PreparedScan scan) throws IOException {
      this.scan = scan;
      try {
        current = own.open(scan);
      } catch (VarveException e) {
        handOver(e);
      }
    }

    @Override
    public void exportSchema(long schemaAddress) throws IOException {
      current.exportSchema(schemaAddress);
    }

    @Override
    public int exportNext(long arrayAddress, long limit) throws IOException {
      if (cause == null) {
        try {
          return current.exportNext(arrayAddress, limit);
        } catch (VarveException e) {
          handOver(e);
        }
      }
      try {
        return current.exportNext(arrayAddress, limit);
      } catch (RuntimeException e) {
        throw bothFailed(e);
      }
    }

    @Override
    public void fetchAhead() throws IOException {
      try {
        current.fetchAhead();
      } catch (VarveException e) {
        handOver(e);
      }
    }

    private void handOver(VarveException failure) throws IOException {
      long position = current == null ? 0 : current.returnedUntil();
      // A failed strict cast is an error that the request asked for, so it causes no fallback.
      if (position < 0
          || (failure instanceof BadRowException
              && scan.request().terms().anyMatch(term -> term.spec().mode() == Mode.STRICT))) {
        throw failure;
      }
      HandOver.announce(failure, properties);
      cause = failure;
      ReadProfile read = current == null ? before : current.profile();
      BatchStream failed = current;
      try {
        current = stock.apply(position).open(scan);
      } catch (RuntimeException e) {
        throw bothFailed(e);
      }
      before = read.plus(LEFT_TO_STOCK);
      if (failed != null) {
        failed.close();
      }
    }

    /** Prefers the native failure to stock's, since it names the file and the place. */
    private VarveException bothFailed(RuntimeException ofStock) {
      cause.addSuppressed(ofStock);
      return cause;
    }

    @Override
    public ReadProfile profile() {
      return before.plus(current.profile());
    }

    @Override
    public void close() throws IOException {
      current.close();
    }
  }
}
