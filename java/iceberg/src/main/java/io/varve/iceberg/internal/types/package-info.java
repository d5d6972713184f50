/**
 * Iceberg's schemas, values, rows and expressions in Varve's terms. A {@code RowAdapter} moves one
 * class of rows into Arrow and out of it. Not API.
 */
package io.varve.iceberg.internal.types;
