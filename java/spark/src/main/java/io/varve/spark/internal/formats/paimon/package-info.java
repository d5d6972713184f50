/**
 * Paimon in Spark. {@code PaimonFormat} is the entry. {@code PaimonSource} turns a scan's splits
 * into files, and {@code PaimonTable} serves the procedures.
 */
package io.varve.spark.internal.formats.paimon;
