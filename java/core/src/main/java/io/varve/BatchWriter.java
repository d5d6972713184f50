package io.varve;

import java.io.Closeable;
import java.io.IOException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Writes Arrow batches. A Variant column is given as a {@code struct<value, metadata>}, with the
 * two fields in either order, unless {@link WriteOptions.Builder#json} or {@link
 * WriteOptions.Builder#typed} names the column.
 *
 * <p>A batch can be reused as soon as {@code write} returns. After a failure, only {@code close}
 * works. An exception from the output stream is rethrown unchanged.
 */
@Api
public interface BatchWriter extends Closeable {
  /** Writes a batch that has no dictionary-encoded column. */
  void write(VectorSchemaRoot batch) throws IOException;

  /** Writes a batch, and looks up the values of its dictionary-encoded columns in the provider. */
  void write(VectorSchemaRoot batch, DictionaryProvider dictionaries) throws IOException;

  /** Writes all remaining batches of a reader, and leaves the reader open. */
  void write(ArrowReader batches) throws IOException;

  /**
   * Writes a struct array, given the addresses of its Arrow C Data Interface structs. Both structs
   * are released, even on failure. The addresses must be valid.
   */
  void write(long arrayAddress, long schemaAddress) throws IOException;
}
