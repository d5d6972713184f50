package io.varve.internal;

import java.io.IOException;
import java.util.List;

/**
 * A Parquet file, or a split of it, as a part of a table.
 *
 * @param columns the table's columns, which a request's terms name, with this file's constants.
 *     Null takes the file's own
 * @param start with {@code length}, the bytes that hold the middle of each row group to read. Null
 *     for the whole file
 * @param deletedRows positions in the file, in any order, or null
 */
public record FileTask(
    Source.Opener file, List<Column> columns, Long start, Long length, long[] deletedRows)
    implements ScanTask {

  public static FileTask of(Source.Opener file) {
    return new FileTask(file, null, null, null, null);
  }

  public FileTask withColumns(List<Column> newColumns) {
    return new FileTask(file, newColumns, start, length, deletedRows);
  }

  public FileTask withSplit(long newStart, long newLength) {
    if (newStart < 0 || newLength < 0) {
      throw new IllegalArgumentException("Not a split: " + newLength + " bytes from " + newStart);
    }
    return new FileTask(file, columns, newStart, newLength, deletedRows);
  }

  public FileTask withDeletedRows(long[] positions) {
    return new FileTask(file, columns, start, length, positions);
  }

  @Override
  public BatchStream open(RequestSpec request) throws IOException {
    Source source = file.open();
    try {
      return new NativeReader(
          source,
          new Scan(source.name(), request, columns, start, length, source.isLocal()),
          deletedRows);
    } catch (IOException | RuntimeException | Error e) {
      Closing.after(e, source);
      throw e;
    }
  }
}
