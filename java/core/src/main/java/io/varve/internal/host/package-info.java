/**
 * What an adapter needs to run inside a host such as Spark, Iceberg or Paimon. {@code Library}
 * loads native code, a {@code Gate} checks that the host has what Varve calls, {@code Settings}
 * reads the switches, and {@code Notices} says when work is left to stock.
 */
package io.varve.internal.host;
