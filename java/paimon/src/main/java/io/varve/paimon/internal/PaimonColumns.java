package io.varve.paimon.internal;

import io.varve.internal.Column;
import java.util.List;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.GeographyType;
import org.apache.paimon.types.GeometryType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;

/** Paimon's types as Varve's columns, stored as Paimon's Parquet writer stores them. */
public final class PaimonColumns {
  static final int MILLIS_PRECISION = 3;
  static final int MICROS_PRECISION = 6;

  private PaimonColumns() {}

  /** The columns with the field ids that Paimon writes. */
  public static List<Column> of(RowType type) {
    return type.getFields().stream()
        .map(field -> column(field.name(), field.type(), field.id(), field.id(), 1))
        .toList();
  }

  /** The columns without ids. Paimon reads by name, and a migrated file has others' ids. */
  static List<Column> byName(RowType type) {
    return of(type).stream().map(PaimonColumns::withoutIds).toList();
  }

  /** Whether a type, or one at any depth in it, passes a test. */
  static boolean contains(DataType type, java.util.function.Predicate<DataType> test) {
    return test.test(type) || children(type).stream().anyMatch(child -> contains(child, test));
  }

  static boolean hasVariant(DataType type) {
    return contains(type, inner -> inner.is(DataTypeRoot.VARIANT));
  }

  /** Whether Paimon may keep values of this type outside the Parquet file. */
  static boolean hasOwnStorage(DataType type) {
    return type.isAnyOf(DataTypeRoot.BLOB, DataTypeRoot.VECTOR);
  }

  static boolean isInt96(DataType type) {
    return type.is(DataTypeFamily.TIMESTAMP)
        && DataTypeChecks.getPrecision(type) > MICROS_PRECISION;
  }

  /** A row's fields, a list's element, or a map's key and value. */
  static List<DataType> children(DataType type) {
    return switch (type.getTypeRoot()) {
      case ROW -> ((RowType) type).getFieldTypes();
      case ARRAY -> List.of(((ArrayType) type).getElementType());
      case VECTOR -> List.of(((VectorType) type).getElementType());
      case MAP -> List.of(((MapType) type).getKeyType().notNull(), ((MapType) type).getValueType());
      case MULTISET ->
          List.of(((MultisetType) type).getElementType().notNull(), DataTypes.INT().notNull());
      default -> List.of();
    };
  }

  static String typeName(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> "boolean";
      case TINYINT -> "tinyint";
      case SMALLINT -> "smallint";
      case INTEGER -> "int";
      case BIGINT -> "bigint";
      case FLOAT -> "float";
      case DOUBLE -> "double";
      case DECIMAL ->
          "decimal(%s,%s)"
              .formatted(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case CHAR, VARCHAR -> "string";
      case BINARY, VARBINARY, BLOB -> "binary";
      case DATE -> "date";
      case TIME_WITHOUT_TIME_ZONE -> "time_ms";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "timestamp" + timestampSuffix(type);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp_ntz" + timestampSuffix(type);
      case GEOMETRY -> "geometry(%s)".formatted(((GeometryType) type).getCrs());
      case GEOGRAPHY ->
          "geography(%s,%s)"
              .formatted(
                  ((GeographyType) type).getCrs(), ((GeographyType) type).getAlgorithm().name());
      case VARIANT -> "variant";
      case ROW -> "struct";
      case ARRAY, VECTOR -> "list";
      case MAP, MULTISET -> "map";
    };
  }

  private static String timestampSuffix(DataType type) {
    if (isInt96(type)) {
      return "_int96";
    }
    return DataTypeChecks.getPrecision(type) <= MILLIS_PRECISION ? "_ms" : "";
  }

  /** The ids inside lists and maps come from the field that holds them, and their depth in it. */
  private static Column column(String name, DataType type, int id, int holder, int depth) {
    String typeName = typeName(type);
    List<DataType> inner = children(type);
    List<Column> children =
        switch (typeName) {
          case "struct" -> of((RowType) type);
          case "list" -> {
            int elementId = SpecialFields.getArrayElementFieldId(holder, depth);
            yield List.of(column("element", inner.get(0), elementId, holder, depth + 1));
          }
          case "map" -> {
            int keyId = SpecialFields.getMapKeyFieldId(holder, depth);
            int valueId = SpecialFields.getMapValueFieldId(holder, depth);
            yield List.of(
                column("key", inner.get(0), keyId, holder, depth + 1),
                column("value", inner.get(1), valueId, holder, depth + 1));
          }
          default -> List.of();
        };
    return Column.of(name, id, typeName, type.isNullable(), children);
  }

  private static Column withoutIds(Column column) {
    List<Column> children = column.children().stream().map(PaimonColumns::withoutIds).toList();
    return Column.of(column.name(), null, column.type(), column.nullable(), children);
  }
}
