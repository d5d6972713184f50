/**
 * Finds out how a table's Variants should be stored, and rewrites the table to match.
 *
 * <p>A {@code Survey} of some files and an engine's {@code PathUse} give each path's {@code
 * PathFacts}, from which the {@code Advice} is derived. The {@code Optimizer} then has a format's
 * {@code StoredTable} rewrite the files that would gain. Each group of them passes a {@code
 * Verification}, and many share a {@code Commit}.
 */
package io.varve.internal.advice;
