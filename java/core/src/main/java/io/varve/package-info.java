/** Writes and reads Parquet files with Variant columns, from and to Arrow batches. */
package io.varve;
