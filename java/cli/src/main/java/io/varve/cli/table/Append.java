package io.varve.cli.table;

import io.varve.BatchWriter;
import io.varve.WrittenFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Rows on their way into a target. Closing it before a commit deletes what was written. */
public interface Append extends Closeable {
  BatchWriter writer();

  /** Finishes the files and makes them visible together. */
  List<WrittenFile> commit() throws IOException;
}
