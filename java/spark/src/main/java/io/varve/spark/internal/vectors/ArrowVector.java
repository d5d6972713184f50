package io.varve.spark.internal.vectors;

import io.varve.internal.host.InternalErrorException;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;

/**
 * Reads an exported Arrow array where it lies. Spark's own Arrow vector would need each batch
 * imported into Arrow Java, checks bounds for each value and can't read a dictionary.
 */
abstract class ArrowVector extends PartialVector {
  private final int buffers;
  private final int children;
  private long validity;
  private int length;

  /**
   * {@code buffers} and {@code children} are the counts that its arrays must have, the validity
   * buffer included.
   */
  ArrowVector(DataType type, int buffers, int children) {
    super(type);
    this.buffers = buffers;
    this.children = children;
  }

  /** Reads are unchecked, so an array whose format doesn't suit {@code type} is refused here. */
  static ArrowVector of(long schema, DataType type) {
    String format = CStructs.format(schema);
    ArrowVector vector =
        CStructs.schemaDictionary(schema) != 0
            ? BytesVectors.dictionary(format, of(CStructs.schemaDictionary(schema), type))
            : format.startsWith("+")
                ? NestedVectors.of(schema, format, type)
                : type instanceof StringType || type instanceof BinaryType
                    ? BytesVectors.of(format, type)
                    : NumberVectors.of(format, type);
    if (vector == null) {
      throw InternalErrorException.of(
          "Spark can't read the Arrow format " + format + " as " + type.simpleString());
    }
    return vector;
  }

  /**
   * Points the vector at an array of which so many slots will be read, if it is laid out as its
   * schema says. The interface has no buffer's length, so native code has checked those.
   */
  final void bind(long array, int slots) {
    CStructs.checkShape(array, buffers, children, isDictionaryEncoded(), slots);
    length = CStructs.length(array);
    validity = CStructs.nullCount(array) == 0 ? 0 : CStructs.buffer(array, 0);
    bindValues(array);
  }

  /** Points each vector at its column of a batch. */
  static void bindAll(ArrowVector[] columns, long batch, int rows) {
    CStructs.checkShape(batch, 1, columns.length, /* encoded= */ false, rows);
    for (int i = 0; i < columns.length; i++) {
      columns[i].bind(CStructs.child(batch, i), rows);
    }
  }

  abstract void bindValues(long array);

  boolean isDictionaryEncoded() {
    return false;
  }

  /**
   * Spark calls this for each array that it copies, so it must not count the nulls. It may return
   * true where there are none.
   */
  @Override
  public boolean hasNull() {
    return validity != 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, length).filter(this::isNullAt).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return validity != 0 && !bit(validity, row);
  }

  static boolean bit(long bits, int index) {
    return (Platform.getByte(null, bits + (index >>> 3)) & (1 << (index & 7))) != 0;
  }

  static int intAt(long buffer, int index) {
    return Platform.getInt(null, buffer + 4L * index);
  }
}
