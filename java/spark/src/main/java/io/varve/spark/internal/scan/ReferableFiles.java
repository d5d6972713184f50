package io.varve.spark.internal.scan;

import io.varve.internal.write.ReferencedFile;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;

/** The files of a table's scan, for a writer that reads the Variants of {@link RowReference}s. */
public interface ReferableFiles {
  /** Opens the scan's files on an executor. */
  interface Opener extends Serializable {
    ReferencedFile open(String location, long length);

    /**
     * Opens the format's own reader, for an executor that can't run native code. Each row has these
     * Variant columns and then its position.
     */
    PartitionReader<InternalRow> openStock(String location, long length, List<String> columns);
  }

  /** A data file, or a part of one. */
  record DataFile(String location, long length, long rows) {}

  /** Whether each file holds one partition of the table as it is partitioned now. */
  boolean havePartitioningOfTable();

  /** The files that are planned, which runtime filters may have made fewer since the last call. */
  Stream<DataFile> planned();

  /** {@code partition} is any of the stock scan's. */
  Opener opener(InputPartition partition);
}
