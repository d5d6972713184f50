/**
 * The native Parquet format model. {@code NativeFormatModel} chooses for each file between stock
 * and native code. {@code WriteProperties} gives a {@code NativeFile} its options, and {@code
 * FileMetrics} makes its manifest entry. Not API.
 */
package io.varve.iceberg.internal.format;
