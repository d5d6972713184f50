package io.varve.iceberg.internal.types;

import org.apache.arrow.vector.FieldVector;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;

/**
 * Converts a host's rows in both directions: into Arrow vectors, and back out of them.
 *
 * @param <D> the class of a row
 * @param <S> the class of the host's own schemas
 */
public interface RowAdapter<D, S> extends WriteAdapter<D, S> {
  /** Creates and fills the host's structs, including its top-level rows. */
  interface StructFactory {
    Object create();

    void set(Object struct, int position, Object value);
  }

  /** A reader of a primitive or a Variant. {@link ValueReaders} has what most need. */
  ValueReader reader(Type type, FieldVector vector);

  StructFactory structs(StructType type);

  Object list(Object[] elements);

  Object map(Object[] keys, Object[] values);
}
