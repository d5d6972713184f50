package io.varve.iceberg.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.Variant;

/** Converts Iceberg's generic records to and from Arrow vectors. */
public final class RecordAdapter implements RowAdapter<Record, Schema> {
  @Override
  public Class<Record> rowClass() {
    return Record.class;
  }

  @Override
  public ValueWriter writer(StructType type, Schema engineSchema, StructVector vector) {
    return writer(type, vector);
  }

  private static ValueWriter writer(Type type, FieldVector vector) {
    return switch (type.typeId()) {
      case STRUCT ->
          ValueWriters.struct(
              vector,
              (record, position) -> ((StructLike) record).get(position, Object.class),
              (position, child) ->
                  writer(type.asStructType().fields().get(position).type(), child));
      case LIST ->
          ValueWriters.converting(
              list -> ((Collection<?>) list).toArray(),
              ValueWriters.list(
                  vector,
                  array -> ((Object[]) array).length,
                  (array, position) -> ((Object[]) array)[position],
                  elements -> writer(type.asListType().elementType(), elements)));
      case MAP ->
          ValueWriters.map(
              vector,
              map -> entries((Map<?, ?>) map),
              keys -> writer(type.asMapType().keyType(), keys),
              values -> writer(type.asMapType().valueType(), values));
      case VARIANT ->
          ValueWriters.variant(
              vector,
              variant -> EncodedVariant.valueOf((Variant) variant),
              variant -> EncodedVariant.metadataOf((Variant) variant));
      default -> ValueWriters.converting(toStored(type), ValueWriters.primitive(vector));
    };
  }

  private static ValueWriters.Entries entries(Map<?, ?> map) {
    List<Map.Entry<?, ?>> all = new ArrayList<>(map.entrySet());
    return new ValueWriters.Entries(
        all.size(), i -> all.get(i).getKey(), i -> all.get(i).getValue());
  }

  private static Function<Object, Object> toStored(Type type) {
    boolean zoned = IcebergLiterals.hasZone(type);
    return switch (type.typeId()) {
      case DATE -> value -> DateTimeUtil.daysFromDate((LocalDate) value);
      case TIME -> value -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP ->
          zoned
              ? value -> DateTimeUtil.microsFromTimestamptz((OffsetDateTime) value)
              : value -> DateTimeUtil.microsFromTimestamp((LocalDateTime) value);
      case TIMESTAMP_NANO ->
          zoned
              ? value -> DateTimeUtil.nanosFromTimestamptz((OffsetDateTime) value)
              : value -> DateTimeUtil.nanosFromTimestamp((LocalDateTime) value);
      case STRING -> value -> value.toString().getBytes(UTF_8);
      case UUID -> value -> value instanceof UUID id ? UUIDUtil.convert(id) : value;
      case FIXED, BINARY, GEOMETRY, GEOGRAPHY ->
          value -> value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value;
      default -> Function.identity();
    };
  }

  @Override
  public ValueReader reader(Type type, FieldVector vector) {
    return switch (type.typeId()) {
      case VARIANT -> ValueReaders.variant(vector, EncodedVariant::new);
      case FIXED -> ValueReaders.bytes(vector);
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
          ValueReaders.internal(type, vector)
              .andThen(value -> GenericDataUtil.internalToGeneric(type, value));
      default -> ValueReaders.internal(type, vector);
    };
  }

  @Override
  public StructFactory structs(StructType type) {
    // A copy shares the template's index of names, which create() would look up each time.
    GenericRecord template = GenericRecord.create(type);
    return new StructFactory() {
      @Override
      public Object create() {
        return template.copy();
      }

      @Override
      public void set(Object struct, int position, Object value) {
        ((Record) struct).set(position, value);
      }
    };
  }

  @Override
  public Object list(Object[] elements) {
    return new ArrayList<>(Arrays.asList(elements));
  }

  @Override
  public Object map(Object[] keys, Object[] values) {
    return toMap(keys, values);
  }

  /** Builds a map that keeps the entries in the given order. */
  public static Map<Object, Object> toMap(Object[] keys, Object[] values) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.length; i++) {
      map.put(keys[i], values[i]);
    }
    return map;
  }
}
