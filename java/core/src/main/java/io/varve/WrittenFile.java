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

  /** Where each row group starts, in order. */
  List<Long> splitOffsets();

  /** The paths shredded in each Variant column, as {@link Shredding#parse} takes them. */
  Map<String, String> shredding();

  /** Each primitive column, and each Variant column followed by its shredded scalar paths. */
  List<ColumnStats> columns();
}
