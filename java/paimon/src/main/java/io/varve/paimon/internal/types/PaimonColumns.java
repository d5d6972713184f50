package io.varve.paimon.internal.types;

import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.ColumnType.Plain;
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
  static final int NANOS_PER_MILLI = 1_000_000;
  static final int MILLIS_PRECISION = 3;
  static final int MICROS_PRECISION = 6;

  private PaimonColumns() {}

  /** The columns with the field ids that Paimon writes. */
  public static List<Column> of(RowType type) {
    return type.getFields().stream()
        .map(field -> column(field.name(), field.type(), field.id(), field.id(), 1))
        .toList();
  }

  /**
   * The columns without field ids. Paimon reads by name, and a migrated file has the ids of the
   * system that wrote it.
   */
  public static List<Column> byName(RowType type) {
    return of(type).stream().map(PaimonColumns::withoutIds).toList();
  }

  /** Whether a type, or one at any depth in it, passes a test. */
  public static boolean contains(DataType type, java.util.function.Predicate<DataType> test) {
    return test.test(type) || children(type).stream().anyMatch(child -> contains(child, test));
  }

  public static boolean hasVariant(DataType type) {
    return contains(type, inner -> inner.is(DataTypeRoot.VARIANT));
  }

  /** Whether Paimon may keep values of this type outside the Parquet file. */
  public static boolean hasOwnStorage(DataType type) {
    return type.isAnyOf(DataTypeRoot.BLOB, DataTypeRoot.VECTOR);
  }

  public static boolean isInt96(DataType type) {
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

  public static ColumnType typeOf(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Plain.BOOLEAN;
      case TINYINT -> Plain.TINYINT;
      case SMALLINT -> Plain.SMALLINT;
      case INTEGER -> Plain.INT;
      case BIGINT -> Plain.BIGINT;
      case FLOAT -> Plain.FLOAT;
      case DOUBLE -> Plain.DOUBLE;
      case DECIMAL ->
          new ColumnType.Decimal(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case CHAR, VARCHAR -> Plain.STRING;
      case BINARY, VARBINARY, BLOB -> Plain.BINARY;
      case DATE -> Plain.DATE;
      case TIME_WITHOUT_TIME_ZONE -> Plain.TIME_MS;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          byPrecision(type, Plain.TIMESTAMP_MS, Plain.TIMESTAMP, Plain.TIMESTAMP_INT96);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          byPrecision(type, Plain.TIMESTAMP_NTZ_MS, Plain.TIMESTAMP_NTZ, Plain.TIMESTAMP_NTZ_INT96);
      case GEOMETRY -> new ColumnType.Spatial(((GeometryType) type).getCrs(), null);
      case GEOGRAPHY ->
          new ColumnType.Spatial(
              ((GeographyType) type).getCrs(), ((GeographyType) type).getAlgorithm().name());
      case VARIANT -> Plain.VARIANT;
      case ROW -> Plain.STRUCT;
      case ARRAY, VECTOR -> Plain.LIST;
      case MAP, MULTISET -> Plain.MAP;
    };
  }

  /** How many of a timestamp's units in Arrow make a millisecond. */
  static int unitsPerMilli(DataType timestamp) {
    return byPrecision(timestamp, 1, 1000, NANOS_PER_MILLI);
  }

  private static <T> T byPrecision(DataType timestamp, T millis, T micros, T nanos) {
    return isInt96(timestamp)
        ? nanos
        : DataTypeChecks.getPrecision(timestamp) <= MILLIS_PRECISION ? millis : micros;
  }

  /**
   * Converts one type. Paimon derives the field ids inside lists and maps from the id of the field
   * that holds them, and from their depth in it.
   */
  private static Column column(String name, DataType type, int id, int holder, int depth) {

    List<DataType> inner = children(type);
    List<Column> children =
        switch (type.getTypeRoot()) {
          case ROW -> of((RowType) type);
          case ARRAY, VECTOR -> {
            int elementId = SpecialFields.getArrayElementFieldId(holder, depth);
            yield List.of(column("element", inner.get(0), elementId, holder, depth + 1));
          }
          case MAP, MULTISET -> {
            int keyId = SpecialFields.getMapKeyFieldId(holder, depth);
            int valueId = SpecialFields.getMapValueFieldId(holder, depth);
            yield List.of(
                column("key", inner.get(0), keyId, holder, depth + 1),
                column("value", inner.get(1), valueId, holder, depth + 1));
          }
          default -> List.of();
        };
    return Column.of(name, id, typeOf(type), type.isNullable(), children);
  }

  private static Column withoutIds(Column column) {
    List<Column> children = column.children().stream().map(PaimonColumns::withoutIds).toList();
    return Column.of(column.name(), null, column.type(), column.nullable(), children);
  }
}
