/**
 * Writes Arrow batches to a table's data files. The {@code Partitioner} divides the rows, and
 * {@code RollingFiles} has an open file for each partition. Not API.
 */
package io.varve.iceberg.internal.write;
