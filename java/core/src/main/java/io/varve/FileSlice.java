package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.FileTask;
import io.varve.internal.Source;
import io.varve.internal.Specs;
import java.nio.file.Path;

/** A Parquet file, or some of its rows. Immutable. */
@Api
public final class FileSlice extends Facade<FileTask> {
  private FileSlice(FileTask task) {
    super(task);
  }

  /** A whole local file. */
  public static FileSlice of(Path path) {
    return new FileSlice(FileTask.of(() -> Source.of(path)));
  }

  /** A whole file. The reader closes {@code input}. */
  public static FileSlice of(RandomAccessInput input) {
    return new FileSlice(FileTask.of(() -> Source.of(input)));
  }

  /** Only the row groups whose middle is in this range of bytes. */
  public FileSlice split(long start, long length) {
    return new FileSlice(Specs.of(this).withSplit(start, length));
  }

  /** Without the rows at these positions in the file, given in any order. */
  public FileSlice withoutRows(long... positions) {
    return new FileSlice(Specs.of(this).withDeletedRows(positions.clone()));
  }
}
