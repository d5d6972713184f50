package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import io.varve.internal.Column;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;

/** Turns a {@link Shape} into Paimon's schema. */
final class PaimonShapes {
  private static final Pattern NUMBER = Pattern.compile("\\d+");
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
    int[] sizes =
        NUMBER
            .matcher(column.type())
            .results()
            .mapToInt(n -> Integer.parseInt(n.group()))
            .toArray();
    return switch (column.type().replaceFirst("\\(.*", "")) {
      case "struct" -> new RowType(children.stream().map(PaimonShapes::field).toList());
      case "list" -> DataTypes.ARRAY(type(children.get(0)));
      case "map" -> DataTypes.MAP(type(children.get(0)), type(children.get(1)));
      case "variant" -> DataTypes.VARIANT();
      case "boolean" -> DataTypes.BOOLEAN();
      case "tinyint" -> DataTypes.TINYINT();
      case "smallint" -> DataTypes.SMALLINT();
      case "int" -> DataTypes.INT();
      case "bigint" -> DataTypes.BIGINT();
      case "float" -> DataTypes.FLOAT();
      case "double" -> DataTypes.DOUBLE();
      case "decimal" -> DataTypes.DECIMAL(sizes[0], sizes[1]);
      case "string" -> DataTypes.STRING();
      case "binary" -> DataTypes.BYTES();
      case "fixed" -> DataTypes.BINARY(sizes[0]);
      case "uuid" -> DataTypes.BINARY(UUID_BYTES);
      case "date" -> DataTypes.DATE();
      case "time_ms" -> DataTypes.TIME(3);
      case "timestamp_ms" -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(3);
      case "timestamp" -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(6);
      case "timestamp_ns", "timestamp_int96" -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(9);
      case "timestamp_ntz_ms" -> DataTypes.TIMESTAMP(3);
      case "timestamp_ntz" -> DataTypes.TIMESTAMP(6);
      case "timestamp_ntz_ns", "timestamp_ntz_int96" -> DataTypes.TIMESTAMP(9);
      default ->
          throw CommandException.failure(
              "Paimon has no type that holds " + column.name() + " " + column.type(), null);
    };
  }

  /** The schema's builder gives nested fields their ids. */
  private static DataField field(Column column) {
    return new DataField(0, column.name(), type(column));
  }
}
