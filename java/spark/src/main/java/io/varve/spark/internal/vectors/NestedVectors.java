package io.varve.spark.internal.vectors;

import io.varve.spark.internal.host.VariantParts;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;

/** The vectors of structs, Variants, arrays and maps. */
final class NestedVectors {
  private NestedVectors() {}

  /**
   * Returns the vector for an Arrow format string, or null if that format can't be read as the
   * type.
   */
  static ArrowVector of(long schema, String format, DataType type) {
    if (format.equals("+s") && (type instanceof StructType || type instanceof VariantType)) {
      StructField[] fields =
          (type instanceof StructType struct ? struct : VariantParts.TYPE).fields();
      int[] positions =
          Stream.of(fields).mapToInt(f -> CStructs.childIndex(schema, f.name())).toArray();
      return new Fields(
          type, schema, positions, Stream.of(fields).map(StructField::dataType).toList());
    }
    if (format.equals("+l") && type instanceof ArrayType array) {
      return new Repeated(
          type, ArrowVector.of(CStructs.schemaChild(schema, 0), array.elementType()));
    }
    if (format.equals("+m") && type instanceof MapType map) {
      long entries = CStructs.schemaChild(schema, 0);
      return new Repeated(
          type,
          new Fields(type, entries, new int[] {0, 1}, List.of(map.keyType(), map.valueType())));
    }
    return null;
  }

  private static final class Fields extends ArrowVector {
    private final int[] positions;
    private final ArrowVector[] fields;

    Fields(DataType type, long schema, int[] positions, List<DataType> types) {
      super(type, 1, CStructs.childCount(schema));
      this.positions = positions;
      this.fields = new ArrowVector[positions.length];
      Arrays.setAll(
          fields, i -> ArrowVector.of(CStructs.schemaChild(schema, positions[i]), types.get(i)));
    }

    @Override
    void bindValues(long array) {
      for (int i = 0; i < fields.length; i++) {
        fields[i].bind(CStructs.child(array, positions[i]), CStructs.length(array));
      }
    }

    @Override
    public ColumnVector getChild(int ordinal) {
      return fields[ordinal];
    }
  }

  private static final class Repeated extends ArrowVector {
    private final ArrowVector elements;
    private long offsets;

    Repeated(DataType type, ArrowVector elements) {
      super(type, 2, 1);
      this.elements = elements;
    }

    @Override
    void bindValues(long array) {
      offsets = CStructs.buffer(array, 1);
      int rows = CStructs.length(array);
      elements.bind(CStructs.child(array, 0), rows == 0 ? 0 : intAt(offsets, rows));
    }

    @Override
    public ColumnarArray getArray(int row) {
      return isNullAt(row) ? null : new ColumnarArray(elements, intAt(offsets, row), size(row));
    }

    @Override
    public ColumnarMap getMap(int row) {
      return isNullAt(row)
          ? null
          : new ColumnarMap(
              elements.getChild(0), elements.getChild(1), intAt(offsets, row), size(row));
    }

    private int size(int row) {
      return intAt(offsets, row + 1) - intAt(offsets, row);
    }
  }
}
