/**
 * Paimon in Spark. {@code PaimonFormat} is the entry. {@code PaimonSource} turns a scan's splits
 * into files, {@code PaimonWrite} gives batches to Paimon's writers, and {@code PaimonTable} serves
 * the procedures.
 */
package io.varve.spark.internal.formats.paimon;
