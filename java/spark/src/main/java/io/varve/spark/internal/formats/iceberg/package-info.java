/**
 * Iceberg in Spark. {@code IcebergFormat} is the entry. {@code IcebergSource} turns a scan's tasks
 * into files, {@code IcebergRows} hands Spark's rows to the native writer, and {@code IcebergTable}
 * serves the procedures. {@code IcebergMembers} has all the reflection.
 */
package io.varve.spark.internal.formats.iceberg;
