/**
 * What a table format gives the plugin. {@code TableFormat} is the one entry. It opens a {@code
 * TableSource} for each scan, and a {@code FormatTable} for each call of a procedure.
 */
package io.varve.spark.internal.spi;
