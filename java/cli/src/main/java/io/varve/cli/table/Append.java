package io.varve.cli.table;

import io.varve.BatchWriter;
import io.varve.WrittenFile;
import io.varve.cli.console.CommandException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Rows on their way into a target. Closing it before a commit deletes what was written. */
public interface Append extends Closeable {
  BatchWriter writer();

  /**
   * Throws {@code refusal} if a table that merges rows by their key has any, now or at the commit.
   * Other targets never replace a row.
   */
  default void requireEmptyTable(CommandException refusal) {}

  /** Finishes the files and makes them visible together. */
  List<WrittenFile> commit() throws IOException;
}
