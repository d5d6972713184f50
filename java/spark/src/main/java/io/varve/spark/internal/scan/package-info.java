/**
 * Reads Iceberg, Paimon and Parquet files into Spark's batches. A {@code NativeScan} wraps a
 * table's own scan, and {@code NativeParquet} stands in for Spark's file format. Both carry a
 * {@code Pushdown}, and give each task's {@code FileSplit}s to a {@code ColumnarReader}. {@code
 * StockBatches} gives the same columns with no native code.
 */
package io.varve.spark.internal.scan;
