package io.varve.iceberg.internal.types;

import io.varve.VarveException;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.ColumnType.Plain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Converts Iceberg's schemas to the columns that native code takes. */
public final class IcebergColumns {
  private IcebergColumns() {}

  /** The columns of a new file, with the names and defaults that Iceberg's writers use. */
  public static List<Column> forWrite(Schema schema) {
    return written(schema.columns());
  }

  /** The columns that a request on a table can refer to. */
  public static List<Column> forRead(Schema schema) {
    return forRead(schema, null, Map.of());
  }

  /**
   * The columns of one file of a table.
   *
   * @param mapping the name mapping for files without field ids, or null
   * @param constants the constant values by field id, in Iceberg's internal form
   */
  public static List<Column> forRead(
      Schema schema, NameMapping mapping, Map<Integer, ?> constants) {
    List<Column> columns = new ArrayList<>();
    for (NestedField field : schema.columns()) {
      Column column = read(field, mapping, constants);
      // With no ids and no mapping, Iceberg takes a file's columns to have the ids 1, 2, 3...
      columns.add(mapping == null ? column.withFilePosition(field.fieldId() - 1) : column);
    }
    return columns;
  }

  private static List<Column> written(List<NestedField> fields) {
    List<Column> columns = new ArrayList<>();
    for (NestedField field : fields) {
      Column column =
          column(field, written(children(field)))
              .withFileNames(List.of(AvroSchemaUtil.makeCompatibleName(field.name())));
      columns.add(withFallback(column, field.type(), field.writeDefault()));
    }
    return columns;
  }

  private static Column read(NestedField field, NameMapping mapping, Map<Integer, ?> constants) {
    Column column =
        column(field, children(field).stream().map(f -> read(f, mapping, constants)).toList());
    if (mapping != null) {
      MappedField mapped = mapping.find(field.fieldId());
      column = column.withFileNames(mapped == null ? List.of() : List.copyOf(mapped.names()));
    }
    return constants.containsKey(field.fieldId())
        ? column.withConstant(IcebergLiterals.toVarve(field.type(), constants.get(field.fieldId())))
        : withFallback(column, field.type(), field.initialDefault());
  }

  private static Column withFallback(Column column, Type type, Object value) {
    return value == null ? column : column.withFallback(IcebergLiterals.toVarve(type, value));
  }

  private static Column column(NestedField field, List<Column> children) {
    return Column.of(
        field.name(), field.fieldId(), typeOf(field.type()), field.isOptional(), children);
  }

  private static List<NestedField> children(NestedField field) {
    return field.type().isNestedType() ? field.type().asNestedType().fields() : List.of();
  }

  private static ColumnType typeOf(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN,
          FLOAT,
          DOUBLE,
          DATE,
          TIME,
          STRING,
          UUID,
          BINARY,
          VARIANT,
          UNKNOWN,
          STRUCT,
          LIST,
          MAP ->
          Plain.valueOf(type.typeId().name());
      case INTEGER -> Plain.INT;
      case LONG -> Plain.BIGINT;
      case TIMESTAMP -> IcebergLiterals.hasZone(type) ? Plain.TIMESTAMP : Plain.TIMESTAMP_NTZ;
      case TIMESTAMP_NANO ->
          IcebergLiterals.hasZone(type) ? Plain.TIMESTAMP_NS : Plain.TIMESTAMP_NTZ_NS;
      case FIXED -> new ColumnType.Fixed(((Types.FixedType) type).length());
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield new ColumnType.Decimal(decimal.precision(), decimal.scale());
      }
      case GEOMETRY -> new ColumnType.Spatial(((Types.GeometryType) type).crs(), null);
      case GEOGRAPHY -> {
        Types.GeographyType geography = (Types.GeographyType) type;
        yield new ColumnType.Spatial(geography.crs(), String.valueOf(geography.algorithm()));
      }
      default -> throw new VarveException("Varve doesn't know Iceberg's type " + type);
    };
  }
}
