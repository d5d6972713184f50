package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.ColumnType.Plain;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;

/** Turns a {@link Shape} into Paimon's schema. */
final class PaimonShapes {

  private static final int UUID_BYTES = 16;

  private PaimonShapes() {}

  static Schema schema(Shape shape, Map<String, String> options) {
    requireColumns("--partition-by", shape.partitionBy(), shape);
    requireColumns("--primary-key", shape.primaryKey(), shape);
    Schema.Builder schema = Schema.newBuilder();
    shape.columns().forEach(column -> schema.column(column.name(), type(column)));
    if (!shape.primaryKey().isEmpty()) {
      // Paimon's default, dynamic buckets, needs an engine to assign them.
      schema.option(CoreOptions.BUCKET.key(), "1");
    }
    return schema
        .partitionKeys(shape.partitionBy())
        .primaryKey(shape.primaryKey())
        .options(options)
        .build();
  }

  private static void requireColumns(String flag, List<String> names, Shape shape) {
    for (String name : names) {
      if (shape.column(name).isPresent()) {
        continue;
      }
      throw name.endsWith(")")
          ? CommandException.misuse(
              "Paimon has no partition transforms such as " + name, "Name a column.")
          : NewTables.noSuchColumn(flag, name, shape);
    }
  }

  private static DataType type(Column column) {
    return nullableType(column).copy(column.nullable());
  }

  private static DataType nullableType(Column column) {
    List<Column> children = column.children();
    if (column.type() instanceof ColumnType.Decimal decimal) {
      return DataTypes.DECIMAL(decimal.precision(), decimal.scale());
    } else if (column.type() instanceof ColumnType.Fixed fixed) {
      return DataTypes.BINARY(fixed.length());
    }
    return switch (column.type() instanceof Plain plain ? plain : Plain.UNKNOWN) {
      case STRUCT -> new RowType(children.stream().map(PaimonShapes::field).toList());

      case LIST -> DataTypes.ARRAY(type(children.get(0)));

      case MAP -> DataTypes.MAP(type(children.get(0)), type(children.get(1)));

      case VARIANT -> DataTypes.VARIANT();

      case BOOLEAN -> DataTypes.BOOLEAN();

      case TINYINT -> DataTypes.TINYINT();

      case SMALLINT -> DataTypes.SMALLINT();

      case INT -> DataTypes.INT();

      case BIGINT -> DataTypes.BIGINT();

      case FLOAT -> DataTypes.FLOAT();

      case DOUBLE -> DataTypes.DOUBLE();

      case STRING -> DataTypes.STRING();

      case BINARY -> DataTypes.BYTES();

      case UUID -> DataTypes.BINARY(UUID_BYTES);

      case DATE -> DataTypes.DATE();

      case TIME_MS -> DataTypes.TIME(3);

      case TIMESTAMP_MS -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3);

      case TIMESTAMP -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6);

      case TIMESTAMP_NS, TIMESTAMP_INT96 -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(9);

      case TIMESTAMP_NTZ_MS -> DataTypes.TIMESTAMP(3);

      case TIMESTAMP_NTZ -> DataTypes.TIMESTAMP(6);

      case TIMESTAMP_NTZ_NS, TIMESTAMP_NTZ_INT96 -> DataTypes.TIMESTAMP(9);
      default ->
          throw CommandException.failure(
              "Paimon has no type that holds " + column.name() + " " + column.type(), null);
    };
  }

  /** Creates a nested field with a placeholder id, which the schema's builder replaces. */
  private static DataField field(Column column) {
    return new DataField(0, column.name(), type(column));
  }
}
