/** The format model that takes the place of Iceberg's for Parquet. Not API. */
package io.varve.iceberg.internal.rows;
