package io.varve.spark.internal.scan;

import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Spark's own Parquet format, which tells EXPLAIN why Varve left it alone. */
public final class StockParquet extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public StockParquet(String reason) {
    this.reason = reason;
  }

  @Override
  public String toString() {
    return StockScan.note(reason) + " " + super.toString();
  }
}
