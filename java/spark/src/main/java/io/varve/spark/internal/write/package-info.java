/** Parses JSON by batch, and hands Spark's rows to the native writer. */
package io.varve.spark.internal.write;
