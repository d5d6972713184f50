package io.varve.cli.table;

import io.varve.BatchWriter;
import io.varve.WrittenFile;
import io.varve.cli.console.CommandException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** A write of new rows to a target. Closing it before a commit deletes what was written. */
public interface Append extends Closeable {
  BatchWriter writer();

  /**
   * Throws {@code refusal} if the target merges rows by key and already has rows, either now or at
   * the commit. Other targets never replace a row, and ignore this.
   */
  default void requireEmptyTable(CommandException refusal) {}

  /** Finishes the files and makes them visible together. */
  List<WrittenFile> commit() throws IOException;
}
