/** Reads Iceberg, Paimon and Parquet files into Spark's columnar batches. */
package io.varve.spark.internal.scan;
