/**
 * Arrow batches on their way to native code. A {@code RowBuffer} collects a host's rows with {@code
 * ValueWriters}, a {@code NativeBatch} is a batch that native code has imported, and {@code
 * Kernels} transform such a batch in memory.
 */
package io.varve.internal.batch;
