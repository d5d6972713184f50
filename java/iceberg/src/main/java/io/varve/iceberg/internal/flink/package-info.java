/** Flink's rows, and the services that switch Varve on in Flink. Not API. */
package io.varve.iceberg.internal.flink;
