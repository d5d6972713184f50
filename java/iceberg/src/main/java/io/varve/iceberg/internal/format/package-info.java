/**
 * The format model that takes the place of Iceberg's for Parquet. {@code ModelHook} installs it for
 * each class of rows, whose {@code RowAdapter} moves them into Arrow and out of it. Not API.
 */
package io.varve.iceberg.internal.format;
