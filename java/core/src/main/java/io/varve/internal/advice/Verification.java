package io.varve.internal.advice;

import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.VarveException;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.model.Column;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Reads back from storage the files that a rewrite has written, and compares them with the rows
 * that it read.
 */
public final class Verification {
  private final List<Column> columns;
  private final String source;
  private final RowDigest read;

  /**
   * Starts the check of one group.
   *
   * @param columns the columns of the batches and of the new files, with no constants. So the new
   *     files' own partition columns are compared with the partition that the old rows were in
   * @param source names the old files in a message
   */
  public Verification(List<Column> columns, String source) {
    this.columns = columns;
    this.source = source;
    this.read = new RowDigest(columns);
  }

  /** Records a batch of rows that were read from the old files. */
  public void add(VectorSchemaRoot batch) {
    read.add(batch);
  }

  /**
   * Checks the number of rows read against the live rows that the old files' metadata lists, where
   * that is known.
   */
  public void checkRowsRead(long live) {
    require(read.rows() == live, read.rows() + " rows were read, and the table lists " + live);
  }

  /**
   * Reads the new files back, and compares them with the rows that were read.
   *
   * @param listedRows the number of rows in the metadata that will be committed for them
   */
  public void checkWritten(List<Source.Opener> files, long listedRows, boolean sameOrder)
      throws IOException {
    require(
        listedRows == read.rows(),
        "they are listed with " + listedRows + " rows instead of " + read.rows());
    RowDigest written = new RowDigest(columns);
    try (VariantReader reader =
        TaskReader.open(
            columns,
            files.stream().map(file -> FileTask.of(file, columns)).toList(),
            ReadRequest.builder().build(),
            RowBuffer.ALLOCATOR)) {
      while (reader.loadNextBatch()) {
        written.add(reader.getVectorSchemaRoot());
      }
    }
    read.difference(written, sameOrder).ifPresent(difference -> require(false, difference));
  }

  /** Fails the rewrite, with this reason, unless something holds. */
  public void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new VarveException(
          "The new files for " + source + " failed verification, and are not used: " + otherwise);
    }
  }
}
