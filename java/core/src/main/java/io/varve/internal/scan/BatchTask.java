package io.varve.internal.scan;

import io.varve.Filter;
import io.varve.ReadProfile;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Activity;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.TermSpec;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArray;

/**
 * A task over rows that only the table format can produce, such as those of a merge of primary-key
 * files or of an Avro file. The rows are collected in Arrow batches, and the request is evaluated
 * on each batch.
 *
 * @param columns the table's columns. The rows need to have only those that the request names
 */
public record BatchTask(Opener rows, List<Column> columns) implements ScanTask {
  /** The name that native code gives to a row position column that has no alias. */
  private static final String POSITION_NAME = "_pos";

  private static final long BATCH_BYTES = 1 << 20;

  /**
   * How many times larger than its input a term's result can be. An array element can take as few
   * as three bytes, and each term takes about 32 for its result.
   */
  private static final int GROWTH_PER_TERM = 10;

  /**
   * Opens the host's reader. It may use the request to choose which columns to read, and for
   * nothing else.
   */
  public interface Opener {
    HostReader open(ReadRequest request) throws IOException;
  }

  /**
   * Returns the next row, or null at the end. Each row is copied before the next is asked for, so
   * the host may reuse it.
   */
  public interface Cursor {
    Object next() throws IOException;
  }

  /** A host's open reader, and the buffer that takes its rows. */
  public record HostReader(Cursor cursor, RowBuffer buffer, Closeable reader) {}

  @Override
  public BatchStream open(PreparedScan scan) throws IOException {
    return new Evaluation(() -> rows.open(scan.request()), columns, scan, null);
  }

  /**
   * Returns a task that reads the rows of one file, starting at the position {@code start}.
   *
   * @param positions the name of an extra column in the host's rows, which holds each row's
   *     position
   */
  public ScanTask from(String positions, long start) {
    List<Column> all = new ArrayList<>(columns);
    all.add(Column.of(positions, null, ColumnType.Plain.BIGINT, false));
    Term position = Term.column(positions);
    UnaryOperator<Term> stored =
        term ->
            term.spec().readsPosition()
                ? position.as(Objects.requireNonNullElse(term.spec().name(), POSITION_NAME))
                : term;
    return scan -> {
      ReadRequest request = scan.request();
      Stream<Term> select =
          request.select() == null
              ? columns.stream().map(column -> Term.column(column.name()))
              : request.select().stream().map(stored);
      Filter filter =
          Filter.both(
              Filter.atLeast(position, start),
              request.filter() == null ? null : request.filter().mapTerms(stored));

      PreparedScan own = new PreparedScan(request.withSelect(select.toList()).withFilter(filter));
      return new Evaluation(() -> rows.open(request), all, own, own);
    };
  }

  /**
   * Returns an empty task for a file that is known to have no matching row. It counts the file as
   * skipped.
   */
  public static ScanTask skipped(List<Column> columns) {
    return scan ->
        new BatchStream() {
          @Override
          public void exportSchema(long schemaAddress) {
            scan.exportSchema(columns, schemaAddress);
          }

          @Override
          public int exportNext(long arrayAddress, long limit) {
            return 0;
          }

          @Override
          public ReadProfile profile() {
            return ReadProfile.of(Map.of(ReadProfile.Counter.FILES_SKIPPED, 1L));
          }

          @Override
          public void close() {}
        };
  }

  private interface Opening {
    HostReader open() throws IOException;
  }

  private static final class Evaluation implements BatchStream {
    // A host's reader may hold much memory, so it isn't opened until its first batch is needed.
    private final Opening opening;
    private HostReader input;
    private final List<Column> columns;
    private final PreparedScan scan;
    // The scan if this stream must close it, or null if the caller closes it.
    private final PreparedScan owned;
    private final long batchBytes;
    private long returned;
    private boolean ended;

    Evaluation(Opening opening, List<Column> columns, PreparedScan scan, PreparedScan owned) {
      this.opening = opening;
      this.columns = columns;
      this.scan = scan;
      this.owned = owned;
      long terms =
          scan.request()
              .terms()
              .distinct()
              .map(Term::spec)
              .mapToLong(Evaluation::withMembers)
              .sum();
      long share = scan.request().batchBytes() / (GROWTH_PER_TERM * Math.max(1, terms));
      this.batchBytes = Math.max(1, Math.min(BATCH_BYTES, share));
    }

    private static long withMembers(TermSpec term) {
      return 1 + term.members().stream().mapToLong(Evaluation::withMembers).sum();
    }

    @Override
    public void exportSchema(long schemaAddress) {
      scan.exportSchema(columns, schemaAddress);
    }

    @Override
    public int exportNext(long arrayAddress, long limit) throws IOException {
      input = input == null ? opening.open() : input;
      while (limit > 0 && fill(input.buffer())) {
        try (NativeBatch batch = NativeBatch.of(input.buffer().batch(), null)) {
          Native.transform(
              Wire.write(scan.evaluation(columns, limit)), batch.id(), arrayAddress, 0);
          Activity.ROWS_TRANSFORMED.add(batch.rows());
        }
        ArrowArray result = ArrowArray.wrap(arrayAddress);
        int rows = (int) result.snapshot().length;
        if (rows > 0) {
          returned += rows;
          return rows;
        }
        result.release();
      }
      return 0;
    }

    private boolean fill(RowBuffer buffer) throws IOException {
      // The previous result may still share the buffer's memory, so the buffer gets new memory.
      buffer.shrink();
      while (!ended
          && buffer.rows() < scan.request().batchRows()
          && (buffer.rows() == 0 || buffer.bytes() < batchBytes)) {
        Object row = input.cursor().next();
        ended = row == null;
        if (!ended) {
          buffer.add(row);
        }
      }
      return buffer.rows() > 0;
    }

    @Override
    public ReadProfile profile() {
      return ReadProfile.of(Map.of(ReadProfile.Counter.ROWS_RETURNED, returned));
    }

    @Override
    public void close() throws IOException {
      try (owned) {
        if (input != null) {
          RowBuffer buffer = input.buffer();
          try (buffer) {
            input.reader().close();
          }
        }
      }
    }
  }
}
