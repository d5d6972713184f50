package io.varve.spark.internal.spi;

import io.varve.WrittenFile;
import io.varve.internal.write.Copied;
import io.varve.internal.write.HostParser;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A format's V2 write whose data files Varve's writer can make. The commit stays the format's. */
public interface TableWrite {
  /** Takes what it needs from the factory of the format's own writers, on the driver. */
  Opener opener(DataWriterFactory stock);

  /** Opens the files of each task, on an executor. */
  interface Opener extends Serializable {
    /** {@code json} has the positions of the Variant columns that arrive as JSON text. */
    TaskFiles open(int partitionId, long taskId, Set<Integer> json, HostParser parser);
  }

  /** The data files that one task writes. */
  interface TaskFiles extends BatchTarget {
    /** Adds to a row what the table stores of its metadata, which may be null. */
    InternalRow withMetadata(InternalRow metadata, InternalRow row);

    /** Completes the files, and returns what the format's own writer would. */
    WriterCommitMessage commit() throws IOException;

    List<WrittenFile> writtenFiles();

    Copied copied();

    /** Frees the open files, and deletes every file that was written. */
    void abort() throws IOException;
  }
}
