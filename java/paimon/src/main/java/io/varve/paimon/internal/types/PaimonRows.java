package io.varve.paimon.internal.types;

import io.varve.VarveException;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Copies Paimon's rows into Arrow. */
public final class PaimonRows {
  private PaimonRows() {}

  public static RowBuffer buffer(RowType type) {
    return new RowBuffer(PaimonColumns.of(type), vector -> writer(type, vector));
  }

  /** Returns what copies Paimon's values of a type into a vector. */
  public static ValueWriter writer(DataType type, FieldVector vector) {
    List<DataType> inner = PaimonColumns.children(type);
    return switch (type.getTypeRoot()) {
      case ROW ->
          ValueWriters.struct(
              vector,
              (row, position) -> get(row, position, inner.get(position)),
              (position, child) -> writer(inner.get(position), child));
      case ARRAY, VECTOR ->
          ValueWriters.list(
              vector,
              array -> ((InternalArray) array).size(),
              (array, position) -> get(array, position, inner.get(0)),
              elements -> writer(inner.get(0), elements));
      case MAP, MULTISET ->
          ValueWriters.map(
              vector,
              map -> entries((InternalMap) map, inner),
              keys -> writer(inner.get(0), keys),
              values -> writer(inner.get(1), values));
      case VARIANT ->
          ValueWriters.variant(
              vector,
              variant -> ((Variant) variant).valueBuffer(),
              variant -> ((Variant) variant).metadataBuffer());
      default ->
          ValueWriters.converting(toStored(type, vector.getName()), ValueWriters.primitive(vector));
    };
  }

  private static Object get(Object container, int position, DataType type) {
    return InternalRowUtils.get((DataGetters) container, position, type);
  }

  private static ValueWriters.Entries entries(InternalMap map, List<DataType> types) {
    InternalArray keys = map.keyArray();
    InternalArray values = map.valueArray();
    return new ValueWriters.Entries(
        map.size(), i -> get(keys, i, types.get(0)), i -> get(values, i, types.get(1)));
  }

  private static Function<Object, Object> toStored(DataType type, String column) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> value -> ((BinaryString) value).toBytes();
      case BLOB -> value -> ((Blob) value).toData();
      // Like stock's writer, this assumes that the unscaled value has the column's scale.
      case DECIMAL ->
          value ->
              new BigDecimal(
                  ((Decimal) value).toBigDecimal().unscaledValue(), DataTypeChecks.getScale(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        int perMilli = PaimonColumns.unitsPerMilli(type);
        yield value -> sinceEpoch((Timestamp) value, perMilli, column);
      }
      default -> Function.identity();
    };
  }

  private static long sinceEpoch(Timestamp value, int perMilli, String column) {
    int fraction = value.getNanoOfMillisecond() / (PaimonColumns.NANOS_PER_MILLI / perMilli);
    try {
      return Math.addExact(Math.multiplyExact(value.getMillisecond(), perMilli), fraction);
    } catch (ArithmeticException e) {
      throw new VarveException(
          "Column " + column + ": " + value + " doesn't fit a 64-bit timestamp", e);
    }
  }
}
