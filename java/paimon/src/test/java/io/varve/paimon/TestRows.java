package io.varve.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;
import org.apache.paimon.utils.InternalRowUtils;

/** Makes Paimon's rows, and prints them so that equal text means equal values and types. */
final class TestRows {
  private TestRows() {}

  /** An event with nested, mixed, missing and null fields. */
  static String json(long id, int version) {
    String amount = id % 10 == 3 ? "\"unknown\"" : id % 10 == 4 ? "null" : "" + (id + version);
    String rare = id % 50 == 0 ? ",\"rare" + id + "\":true" : "";
    return """
        {"version":%s,"amount":%s,"user":{"name":"né%s","score":%s.5},"items":[{"qty":%s},7]%s}"""
        .formatted(version, amount, id % 7, id % 9, id % 5, rare);
  }

  static String day(long id) {
    return id % 11 == 10 ? null : "day" + id % 3;
  }

  static GenericRow event(RowKind kind, long id, int version) {
    return GenericRow.ofKind(
        kind,
        id,
        BinaryString.fromString(day(id)),
        id % 13 == 12 ? null : GenericVariant.fromJson(json(id, version)));
  }

  static List<GenericRow> events(long from, long to, int version) {
    return LongStream.range(from, to).mapToObj(id -> event(RowKind.INSERT, id, version)).toList();
  }

  static List<GenericRow> deletes(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> event(RowKind.DELETE, id, 0)).toList();
  }

  /** The same rows as {@link #events}, with JSON text. */
  static VectorSchemaRoot jsonBatch(BufferAllocator allocator, long from, long to, int version) {
    BigIntVector ids = new BigIntVector("id", allocator);
    VarCharVector days = new VarCharVector("day", allocator);
    VarCharVector payloads = new VarCharVector("payload", allocator);
    int rows = (int) (to - from);
    for (int i = 0; i < rows; i++) {
      long id = from + i;
      ids.setSafe(i, id);
      if (day(id) != null) {
        days.setSafe(i, day(id).getBytes(UTF_8));
      }
      if (id % 13 != 12) {
        payloads.setSafe(i, json(id, version).getBytes(UTF_8));
      }
    }
    // Not in the table's order, because columns are matched by name.
    VectorSchemaRoot batch = VectorSchemaRoot.of(payloads, ids, days);
    batch.setRowCount(rows);
    return batch;
  }

  static List<String> describe(List<? extends InternalRow> rows, RowType type) {
    return rows.stream().map(row -> describe(row, type)).sorted().toList();
  }

  static String describe(InternalRow row, RowType type) {
    return row.getRowKind().shortString() + value(row, type);
  }

  private static String value(Object value, DataType type) {
    if (value instanceof InternalRow row) {
      RowType rowType = (RowType) type;
      return fields(row, rowType.getFieldCount(), rowType::getTypeAt);
    } else if (value instanceof InternalArray array) {
      DataType element =
          type instanceof VectorType vector
              ? vector.getElementType()
              : ((ArrayType) type).getElementType();
      return fields(array, array.size(), i -> element);
    } else if (value instanceof InternalMap map) {
      MapType mapType =
          type instanceof MultisetType set
              ? DataTypes.MAP(set.getElementType(), DataTypes.INT())
              : (MapType) type;
      // Sorted, because stock reorders entries when it copies a row.
      return IntStream.range(0, map.size())
          .mapToObj(
              i ->
                  field(map.keyArray(), i, mapType.getKeyType())
                      + "="
                      + field(map.valueArray(), i, mapType.getValueType()))
          .sorted()
          .toList()
          .toString();
    } else if (value instanceof Blob blob) {
      return Arrays.toString(blob.toData());
    } else if (value instanceof GenericVariant variant) {
      return variant(variant);
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }

  private static String fields(DataGetters from, int count, IntFunction<DataType> types) {
    return IntStream.range(0, count)
        .mapToObj(i -> field(from, i, types.apply(i)))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String field(DataGetters from, int position, DataType type) {
    return value(InternalRowUtils.get(from, position, type), type);
  }

  /** Integers and decimals are one type, as in the specification. */
  static String variant(GenericVariant variant) {
    return switch (variant.getType()) {
      case OBJECT ->
          IntStream.range(0, variant.objectSize())
              .mapToObj(variant::getFieldAtIndex)
              .map(field -> field.key + "=" + variant(field.value))
              .collect(Collectors.joining(",", "{", "}"));
      case ARRAY ->
          IntStream.range(0, variant.arraySize())
              .mapToObj(i -> variant(variant.getElementAtIndex(i)))
              .collect(Collectors.joining(",", "[", "]"));
      case LONG, DECIMAL -> new BigDecimal(variant.toJson()).stripTrailingZeros().toPlainString();
      default -> variant.getType() + ":" + variant.toJson();
    };
  }
}
