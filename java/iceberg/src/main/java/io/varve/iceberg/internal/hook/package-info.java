/**
 * Puts the native format in the place of stock's. Flink loads the triggers as it starts, {@code
 * FormatHook} acts if the {@code IcebergGate} admits this Iceberg, and {@code ModelHook} changes
 * the registry. Not API.
 */
package io.varve.iceberg.internal.hook;
