/**
 * Writes and reads Parquet files with Variant columns, from and to Arrow batches.
 *
 * <p>A {@link io.varve.VariantWriter} writes a file as its {@link io.varve.WriteOptions} say. A
 * {@link io.varve.VariantReader} runs a {@link io.varve.ReadRequest}, which selects {@link
 * io.varve.Term}s of the rows that pass a {@link io.varve.Filter}. {@link io.varve.Variants} does
 * the same work on batches in memory. The Iceberg and Paimon modules take the same options and
 * requests.
 */
package io.varve;
