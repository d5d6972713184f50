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
    private final HandOver<BatchStream> streams;
    private BatchStream ownStream;
    private ReadProfile before = ReadProfile.of(Map.of());

    Guard(PreparedScan scan) throws IOException {
      streams =
          new HandOver<>(
              () -> ownStream = own.open(scan),
              (failed, failure) -> failed.returnedUntil(),
              position -> openStock(scan, position),
              failure -> announce(scan, failure),
              HandOver.ErrorOf.VARVE);
    }

    private BatchStream openStock(PreparedScan scan, long position) throws IOException {
      ReadProfile read = ownStream == null ? before : ownStream.profile();
      BatchStream stream = stock.apply(position).open(scan);
      before = read.plus(LEFT_TO_STOCK);
      return stream;
    }

    private void announce(PreparedScan scan, VarveException failure) {
      // A failed strict cast is an error that the request asked for, so it causes no fallback.
      if (failure instanceof BadRowException
          && scan.request().terms().anyMatch(term -> term.spec().mode() == Mode.STRICT)) {
        throw failure;
      }
      HandOver.announce(failure, properties);
    }

    @Override
    public void exportSchema(long schemaAddress) throws IOException {
      streams.reader().exportSchema(schemaAddress);
    }

    @Override
    public int exportNext(long arrayAddress, long limit) throws IOException {
      return streams.read(stream -> stream.exportNext(arrayAddress, limit));
    }

    @Override
    public void fetchAhead() throws IOException {
      streams.read(
          stream -> {
            stream.fetchAhead();
            return null;
          });
    }

    @Override
    public ReadProfile profile() {
      return before.plus(streams.reader().profile());
    }

    @Override
    public void close() throws IOException {
      streams.close();
    }
  }
}
