package io.varve;

import java.nio.file.Path;

/** A Parquet file, or some of its rows. Immutable. */
@Api
public final class FileSlice {
  private final Path path;
  private final RandomAccessInput input;
  private final long start;
  private final long length;
  private final long[] deletedRows;

  private FileSlice(
      Path path, RandomAccessInput input, long start, long length, long[] deletedRows) {
    this.path = path;
    this.input = input;
    this.start = start;
    this.length = length;
    this.deletedRows = deletedRows;
  }

  /** Returns a slice that covers a whole local file. */
  public static FileSlice of(Path path) {
    return new FileSlice(path, null, 0, Long.MAX_VALUE, null);
  }

  /** Returns a slice that covers a whole file. The reader closes {@code input}. */
  public static FileSlice of(RandomAccessInput input) {
    return new FileSlice(null, input, 0, Long.MAX_VALUE, null);
  }

  /** Returns a slice that has only the row groups whose midpoint is in this range of bytes. */
  public FileSlice split(long start, long length) {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException("Not a split: " + length + " bytes from " + start);
    }
    return new FileSlice(path, input, start, length, deletedRows);
  }

  /** Returns a slice without the rows at these positions in the file, which may be in any order. */
  public FileSlice withoutRows(long... positions) {
    return new FileSlice(path, input, start, length, positions.clone());
  }

  /** The local file, or null if the slice has an {@link #input} instead. */
  @Internal
  public Path path() {
    return path;
  }

  @Internal
  public RandomAccessInput input() {
    return input;
  }

  @Internal
  public long start() {
    return start;
  }

  @Internal
  public long length() {
    return length;
  }

  /**
   * The positions of the deleted rows, or null if there are none. The caller must not change the
   * array.
   */
  @Internal
  public long[] deletedRows() {
    return deletedRows;
  }
}
