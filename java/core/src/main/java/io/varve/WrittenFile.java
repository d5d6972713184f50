package io.varve;

import java.util.List;
import java.util.Map;

/** What a commit needs to know about a finished file. Only Varve implements this. */
@Api
public interface WrittenFile {
  /** The file's length in bytes. */
  long length();

  /** The number of rows. */
  long rows();

  /** The byte offset at which each row group starts, in order. */
  List<Long> splitOffsets();

  /**
   * The paths that were shredded, by Variant column, in the form that {@link Shredding#parse}
   * accepts.
   */
  Map<String, String> shredding();

  /**
   * The statistics of each primitive column and each Variant column. A Variant column is followed
   * by its shredded scalar paths.
   */
  List<ColumnStats> columns();
}
