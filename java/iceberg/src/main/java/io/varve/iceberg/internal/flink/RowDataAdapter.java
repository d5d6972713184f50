package io.varve.iceberg.internal.flink;

import io.varve.iceberg.internal.host.IcebergInternals;
import io.varve.iceberg.internal.types.RecordAdapter;
import io.varve.iceberg.internal.types.RowAdapter;
import io.varve.iceberg.internal.types.ValueReader;
import io.varve.iceberg.internal.types.ValueReaders;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Converts Flink's {@code RowData} to and from Arrow vectors. */
public final class RowDataAdapter implements RowAdapter<RowData, RowType> {
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final int MICROS_PER_MILLI = 1000;

  /**
   * Creates the adapter. Doing that here keeps Flink's classes out of the caller, which also runs
   * without Flink.
   */
  public static RowAdapter<?, ?> create() {
    return new RowDataAdapter();
  }

  @Override
  public Class<RowData> rowClass() {
    return RowData.class;
  }

  @Override
  public ValueWriter writer(StructType type, RowType engineSchema, StructVector vector) {
    return writer(
        type,
        engineSchema != null ? engineSchema : (LogicalType) IcebergInternals.flinkType(type),
        vector);
  }

  /**
   * Returns the writer of one type. It needs Flink's type too, which says how a binary row holds
   * the value: an Iceberg int may be a tinyint there.
   */
  private static ValueWriter writer(Type type, LogicalType engineType, FieldVector vector) {
    List<LogicalType> parts = engineType.getChildren();
    return switch (type.typeId()) {
      case STRUCT -> {
        RowData.FieldGetter[] getters = new RowData.FieldGetter[parts.size()];
        Arrays.setAll(getters, position -> fieldGetter(parts.get(position), position));
        List<NestedField> fields = type.asStructType().fields();
        yield ValueWriters.struct(
            vector,
            (row, position) -> getters[position].getFieldOrNull((RowData) row),
            (position, child) -> writer(fields.get(position).type(), parts.get(position), child));
      }
      case LIST -> {
        ArrayData.ElementGetter getter = elementGetter(parts.get(0));
        yield ValueWriters.list(
            vector,
            array -> ((ArrayData) array).size(),
            (array, position) -> getter.getElementOrNull((ArrayData) array, position),
            elements -> writer(type.asListType().elementType(), parts.get(0), elements));
      }
      case MAP -> {
        // A multiset is a map to counts.
        LogicalType valueType = parts.size() > 1 ? parts.get(1) : new IntType();
        ArrayData.ElementGetter key = elementGetter(parts.get(0));
        ArrayData.ElementGetter value = elementGetter(valueType);
        yield ValueWriters.map(
            vector,
            map -> entries((MapData) map, key, value),
            keys -> writer(type.asMapType().keyType(), parts.get(0), keys),
            values -> writer(type.asMapType().valueType(), valueType, values));
      }
      case VARIANT ->
          ValueWriters.variant(
              vector,
              variant -> ((BinaryVariant) variant).getValue(),
              variant -> ((BinaryVariant) variant).getMetadata());
      default -> ValueWriters.converting(toStored(type), ValueWriters.primitive(vector));
    };
  }

  /**
   * Returns a getter for the nullable form of the type, since Flink's getter of a NOT NULL type
   * would read a null as zero.
   */
  private static RowData.FieldGetter fieldGetter(LogicalType type, int position) {
    return type.is(LogicalTypeRoot.NULL)
        ? row -> null
        : RowData.createFieldGetter(type.copy(true), position);
  }

  private static ArrayData.ElementGetter elementGetter(LogicalType type) {
    // Flink 2.1 has no getter for an element that is a Variant.
    return type.is(LogicalTypeRoot.VARIANT)
        ? (array, position) -> array.isNullAt(position) ? null : array.getVariant(position)
        : ArrayData.createElementGetter(type.copy(true));
  }

  private static ValueWriters.Entries entries(
      MapData map, ArrayData.ElementGetter key, ArrayData.ElementGetter value) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    return new ValueWriters.Entries(
        map.size(), i -> key.getElementOrNull(keys, i), i -> value.getElementOrNull(values, i));
  }

  private static Function<Object, Object> toStored(Type type) {
    return switch (type.typeId()) {
      case STRING -> value -> ((StringData) value).toBytes();
      case DECIMAL -> value -> ((DecimalData) value).toBigDecimal();
      case TIME -> value -> (Integer) value * (long) MICROS_PER_MILLI;
      case TIMESTAMP -> value -> sinceEpoch((TimestampData) value, MICROS_PER_MILLI);
      case TIMESTAMP_NANO -> value -> sinceEpoch((TimestampData) value, NANOS_PER_MILLI);
      default -> Function.identity();
    };
  }

  private static long sinceEpoch(TimestampData timestamp, int unitsPerMilli) {
    return timestamp.getMillisecond() * unitsPerMilli
        + timestamp.getNanoOfMillisecond() / (NANOS_PER_MILLI / unitsPerMilli);
  }

  private static TimestampData timestamp(long sinceEpoch, int unitsPerMilli) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(sinceEpoch, unitsPerMilli),
        Math.floorMod(sinceEpoch, unitsPerMilli) * (NANOS_PER_MILLI / unitsPerMilli));
  }

  @Override
  public ValueReader reader(Type type, FieldVector vector) {
    return switch (type.typeId()) {
      case VARIANT -> ValueReaders.variant(vector, BinaryVariant::new);
      case STRING ->
          ValueReaders.bytes(vector).andThen(bytes -> StringData.fromBytes((byte[]) bytes));
      case UUID, FIXED, BINARY, GEOMETRY, GEOGRAPHY -> ValueReaders.bytes(vector);
      default -> ValueReaders.internal(type, vector).andThen(fromInternal(type));
    };
  }

  private static Function<Object, Object> fromInternal(Type type) {
    return switch (type.typeId()) {
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield value ->
            DecimalData.fromBigDecimal((BigDecimal) value, decimal.precision(), decimal.scale());
      }
      case TIME -> value -> (int) Math.floorDiv((Long) value, MICROS_PER_MILLI);
      case TIMESTAMP -> value -> timestamp((Long) value, MICROS_PER_MILLI);
      case TIMESTAMP_NANO -> value -> timestamp((Long) value, NANOS_PER_MILLI);
      default -> Function.identity();
    };
  }

  @Override
  public StructFactory structs(StructType type) {
    int arity = type.fields().size();
    return new StructFactory() {
      @Override
      public Object create() {
        return new GenericRowData(arity);
      }

      @Override
      public void set(Object struct, int position, Object value) {
        ((GenericRowData) struct).setField(position, value);
      }
    };
  }

  @Override
  public Object list(Object[] elements) {
    return new GenericArrayData(elements);
  }

  @Override
  public Object map(Object[] keys, Object[] values) {
    return new GenericMapData(RecordAdapter.toMap(keys, values));
  }
}
