package io.varve.spark.internal.scan;

import java.io.Serializable;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructType;

/**
 * The Parquet files of a scan that Spark plans itself, through its V1 file API. A format whose
 * scans use the V2 API has a {@link TableSource} instead. Two sources are equal if they give the
 * same rows for the same files, since Spark reuses the results of equal scans.
 */
public interface FileSource extends Serializable {
  /** The format that the scan had. It reads any file that native code can't. */
  FileFormat stock();

  /** Returns the same fields in the same order, with the names that they have in the files. */
  StructType namedAsInFiles(StructType columns);

  /** The sorted positions of a file's rows that are no longer in the table, or null for none. */
  long[] deletedRows(PartitionedFile file);

  /** Files that belong to no table format. */
  record Plain() implements FileSource {
    @Override
    public FileFormat stock() {
      return new ParquetFileFormat();
    }

    @Override
    public StructType namedAsInFiles(StructType columns) {
      return columns;
    }

    @Override
    public long[] deletedRows(PartitionedFile file) {
      return null;
    }
  }
}
