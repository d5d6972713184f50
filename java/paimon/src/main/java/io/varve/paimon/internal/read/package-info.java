/**
 * Turns a table's splits into tasks. {@code SplitTasks} reads files natively where their rows need
 * no merge, or {@code SupersededRows} can merge them by their keys. {@code StockReads} reads all
 * other splits with Paimon's own readers. Not API.
 */
package io.varve.paimon.internal.read;
