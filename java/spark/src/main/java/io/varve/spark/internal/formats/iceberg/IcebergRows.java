package io.varve.spark.internal.formats.iceberg;

import io.varve.iceberg.internal.hook.ModelHook;
import io.varve.iceberg.internal.types.RowAdapter;
import io.varve.iceberg.internal.types.ValueReader;
import io.varve.iceberg.internal.types.ValueReaders;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import io.varve.spark.internal.host.TaskMemory;
import io.varve.spark.internal.host.Tasks;
import java.io.Closeable;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Function2;

/** Spark's rows in Iceberg's native format model. */
final class IcebergRows implements RowAdapter<InternalRow, StructType> {
  private IcebergRows() {}

  /** Keeps Iceberg's classes out of the caller, which also runs where there are none. */
  static void install() {
    ModelHook.install(new IcebergRows());
  }

  @Override
  public Class<InternalRow> rowClass() {
    return InternalRow.class;
  }

  @Override
  public void opened(Closeable discard) {
    Tasks.closeAtEnd(discard);
  }

  @Override
  public ValueWriter writer(Types.StructType type, StructType engineSchema, StructVector vector) {
    ValueWriter rows =
        writer(type, engineSchema != null ? engineSchema : SparkSchemaUtil.convert(type), vector);
    return (index, row) -> {
      if (index == 0) {
        TaskMemory.sample();
      }
      return rows.write(index, row);
    };
  }

  /** Spark's type says how a row holds a value: an int may be a tinyint there. */
  static ValueWriter writer(Type type, DataType sparkType, FieldVector vector) {
    return switch (type.typeId()) {
      case STRUCT -> {
        StructField[] fields = ((StructType) sparkType).fields();
        ValueWriters.Getter[] getters =
            Stream.of(fields)
                .map(field -> getter(field.dataType()))
                .toArray(ValueWriters.Getter[]::new);
        yield ValueWriters.struct(
            vector,
            (row, position) -> getters[position].get(row, position),
            (position, child) ->
                writer(
                    type.asStructType().fields().get(position).type(),
                    fields[position].dataType(),
                    child));
      }
      case LIST -> {
        DataType element = ((ArrayType) sparkType).elementType();
        yield ValueWriters.list(
            vector,
            array -> ((ArrayData) array).numElements(),
            getter(element),
            elements -> writer(type.asListType().elementType(), element, elements));
      }
      case MAP -> {
        MapType map = (MapType) sparkType;
        ValueWriters.Getter key = getter(map.keyType());
        ValueWriters.Getter value = getter(map.valueType());
        yield ValueWriters.map(
            vector,
            data -> entries((MapData) data, key, value),
            keys -> writer(type.asMapType().keyType(), map.keyType(), keys),
            values -> writer(type.asMapType().valueType(), map.valueType(), values));
      }
      case VARIANT ->
          ValueWriters.variant(
              vector,
              variant -> ((VariantVal) variant).getValue(),
              variant -> ((VariantVal) variant).getMetadata());
      default -> ValueWriters.converting(toStored(type), ValueWriters.primitive(vector));
    };
  }

  private static ValueWriters.Getter getter(DataType type) {
    Function2<SpecializedGetters, Object, Object> accessor = InternalRow.getAccessor(type, true);
    return (container, position) -> accessor.apply((SpecializedGetters) container, position);
  }

  private static ValueWriters.Entries entries(
      MapData map, ValueWriters.Getter key, ValueWriters.Getter value) {
    return new ValueWriters.Entries(
        map.numElements(), i -> key.get(map.keyArray(), i), i -> value.get(map.valueArray(), i));
  }

  private static Function<Object, Object> toStored(Type type) {
    return switch (type.typeId()) {
      case STRING -> value -> ((UTF8String) value).getBytes();
      case UUID -> value -> UUIDUtil.convert(UUID.fromString(value.toString()));
      case DECIMAL -> value -> ((Decimal) value).toJavaBigDecimal();
      default -> Function.identity();
    };
  }

  @Override
  public ValueReader reader(Type type, FieldVector vector) {
    return switch (type.typeId()) {
      case VARIANT -> ValueReaders.variant(vector, VariantVal::new);
      case STRING ->
          ValueReaders.bytes(vector).andThen(bytes -> UTF8String.fromBytes((byte[]) bytes));
      case UUID ->
          ValueReaders.internal(type, vector).andThen(id -> UTF8String.fromString(id.toString()));
      case DECIMAL ->
          ValueReaders.internal(type, vector).andThen(number -> Decimal.apply((BigDecimal) number));
      case FIXED, BINARY -> ValueReaders.bytes(vector);
      default -> ValueReaders.internal(type, vector);
    };
  }

  @Override
  public StructFactory structs(Types.StructType type) {
    int size = type.fields().size();
    return new StructFactory() {
      @Override
      public Object create() {
        return new GenericInternalRow(size);
      }

      @Override
      public void set(Object struct, int position, Object value) {
        ((InternalRow) struct).update(position, value);
      }
    };
  }

  @Override
  public Object list(Object[] elements) {
    return new GenericArrayData(elements);
  }

  @Override
  public Object map(Object[] keys, Object[] values) {
    return new ArrayBasedMapData(new GenericArrayData(keys), new GenericArrayData(values));
  }
}
