package io.varve.internal.scan;

import io.varve.FileSlice;
import io.varve.Filter;
import io.varve.internal.host.Closing;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import io.varve.internal.model.Column;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A task that natively reads one Parquet file of a table, or one split of that file.
 *
 * @param columns the table's columns, which a request's terms name, with this file's constants. If
 *     it is null, the file's own columns are used
 * @param start with {@code length}, the split's byte range. A row group is read if its midpoint is
 *     in it
 * @param deletedRows the positions of deleted rows in the file, in any order, or null
 * @param selected a filter that this file's rows must pass in addition to the request's, or null
 * @param hints conditions that the caller tests itself. The reader uses them only for pruning
 */
public record FileTask(
    Source.Opener file,
    List<Column> columns,
    long start,
    long length,
    long[] deletedRows,
    Filter selected,
    List<Filter> hints)
    implements ScanTask {
  public static FileTask of(Source.Opener file, List<Column> columns) {
    return new FileTask(file, columns, 0, Long.MAX_VALUE, null, null, List.of());
  }

  public static FileTask of(FileSlice slice) {
    return of(slice.path() == null ? Source.of(slice.input()) : Source.of(slice.path()), null)
        .withSplit(slice.start(), slice.length())
        .withDeletedRows(slice.deletedRows());
  }

  public FileTask withSplit(long newStart, long newLength) {
    return new FileTask(file, columns, newStart, newLength, deletedRows, selected, hints);
  }

  public FileTask withDeletedRows(long[] positions) {
    return new FileTask(file, columns, start, length, positions, selected, hints);
  }

  public FileTask withFilters(Filter newSelected, List<Filter> newHints) {
    return new FileTask(file, columns, start, length, deletedRows, newSelected, newHints);
  }

  @Override
  public BatchStream open(PreparedScan scan) throws IOException {
    return open(scan, file.open(scan.readAhead()));
  }

  @Override
  public boolean opensAhead() {
    return file.isRemote();
  }

  /**
   * Opens the task on a source that the caller has already opened, and takes ownership of that
   * source.
   */
  public BatchStream open(PreparedScan scan, Source source) throws IOException {
    try {
      Map<Object, Object> options = source.describe();
      options.putAll(
          Wire.object(
              "columns",
              columns,
              "start",
              start,
              "length",
              length,
              "selected",
              selected,
              "hints",
              hints));
      return new NativeReader(
          source,
          Native.openReader(
              scan.id(),
              Wire.write(options),
              source,
              source.length(),
              deletedRows,
              scan.rowFilter()));
    } catch (IOException | RuntimeException | Error e) {
      Closing.after(e, source);
      throw e;
    }
  }
}
