/**
 * Runs a request over a table's files.
 *
 * <p>An adapter turns what its host has planned into {@code ScanTask}s: a {@code FileTask} for a
 * file that native code reads, a {@code BatchTask} for rows that only the host can give, and a
 * {@code GuardedTask} for a native read that can fall back to the host's rows. A {@code
 * TaskSequence} opens them with one {@code PreparedScan}, and gives their batches as one stream.
 */
package io.varve.internal.scan;
