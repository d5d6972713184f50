/**
 * Files in a host's storage.
 *
 * <p>Native code reads each through a {@code Source}. A local file goes straight into native
 * memory. For any other, native code announces its ranges, and a {@code RemoteSource} fetches them
 * together, over its {@code Connections} and within the scan's {@code ReadAhead}. {@code
 * WriteBehind} likewise moves a writer's I/O off its thread.
 */
package io.varve.internal.storage;
